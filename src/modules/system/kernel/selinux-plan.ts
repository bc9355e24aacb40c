import { ModuleFailure } from '../../../engine/module.js';
import { linesOf, textFrom } from '../../support/lines.js';

export type SelinuxMode = 'disabled' | 'enforcing' | 'permissive';

interface WantedSelinux {
  readonly state: SelinuxMode;
  readonly policy: string | undefined;
  readonly configfile: string;
}

interface ObservedSelinux {
  readonly running: SelinuxMode;
  readonly config: string;
  /** Whether the wanted policy is installed. */
  readonly hasPolicy: boolean;
  /** Each installed kernel's parameters, if they are to be managed. */
  readonly kernelLines: readonly string[];
}

interface SelinuxPlan {
  readonly policy: string | null;
  readonly switchTo: SelinuxMode | undefined;
  readonly configValues: Readonly<Record<string, string>>;
  readonly grubbyOption: '--args' | '--remove-args' | undefined;
  readonly rebootRequired: boolean;
  readonly messages: readonly string[];
}

function configValue(config: string, key: string): string | undefined {
  return new RegExp(`^${key}=(.*)$`, 'm').exec(config)?.[1]!.trim();
}

export function withConfigValues(config: string, values: Readonly<Record<string, string>>): string {
  const edit = (lines: string[], [key, value]: [string, string]): string[] =>
    lines.some((line) => line.startsWith(`${key}=`))
      ? lines.map((line) => (line.startsWith(`${key}=`) ? `${key}=${value}` : line))
      : [...lines, `${key}=${value}`];
  return textFrom(Object.entries(values).reduce(edit, linesOf(config)));
}

export function decideSelinux({ state, policy, configfile }: WantedSelinux, observed: ObservedSelinux): SelinuxPlan {
  if (!policy && state !== 'disabled') throw new ModuleFailure("Policy is required if state is not 'disabled'");
  const { running, config, kernelLines } = observed;
  const configValues: Record<string, string> = {};
  const messages: string[] = [];

  const configuredPolicy = configValue(config, 'SELINUXTYPE');
  if (policy && policy !== configuredPolicy) {
    if (!observed.hasPolicy) throw new ModuleFailure(`Policy ${policy} does not exist in /etc/selinux/`);
    configValues.SELINUXTYPE = policy;
    messages.push(`SELinux policy configuration in '${configfile}' changed from '${configuredPolicy}' to '${policy}'`);
  }
  // A running kernel can neither start nor stop SELinux: permissive is as near as it gets to disabled.
  const reachable = state === 'disabled' ? 'permissive' : state;
  const switchTo = running !== 'disabled' && running !== reachable ? reachable : undefined;
  if (switchTo && state !== 'disabled') messages.push(`SELinux state changed from '${running}' to '${state}'`);

  const configuredState = configValue(config, 'SELINUX');
  if (state !== configuredState) {
    configValues.SELINUX = state;
    messages.push(`Config SELinux state changed from '${configuredState}' to '${state}'`);
  }
  const isOff = state === 'disabled';
  const bootDiffers = kernelLines.some((line) => /[" ]selinux=0\b/.test(line) !== isOff);
  return {
    policy: policy || (configuredPolicy ?? null),
    switchTo,
    configValues,
    grubbyOption: bootDiffers ? (isOff ? '--args' : '--remove-args') : undefined,
    rebootRequired: isOff !== (running === 'disabled'),
    messages,
  };
}
