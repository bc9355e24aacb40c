import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { ToolOutput } from '../../../transport/probe.js';
import { byRunning } from '../../support/combine.js';
import { checked, flag, probe, requireTool } from '../../support/system-tools.js';
import { firewalldArguments, SETTING_OPTIONS, zoneSetting } from './firewalld-setting.js';

/** Asking the daemon would cost another start of Python, and a long timeout where there is no D-Bus. */
const IS_RUNNING = sh`grep -qsx firewalld /proc/[0-9]*/comm`;
/** The exit codes for "no", and for a service that firewalld does not know. */
const ABSENT = new Set([1, 101]);

/** firewall-offline-cmd keeps `--remove-service` for an older meaning. */
function permanently(options: readonly string[]): Command {
  const offline = options.map((option) => option.replace(/^--remove-service=/, '--remove-service-from-zone='));
  return sh`if ${IS_RUNNING}; then firewall-cmd --permanent ${options}; else firewall-offline-cmd ${offline}; fi`;
}

export const firewalldModule = defineModule({
  name: 'ansible.posix.firewalld',
  summary: 'Keeps one setting of a firewalld zone, or the zone itself, in the running or the permanent configuration.',
  arguments: firewalldArguments,
  mutuallyExclusive: [SETTING_OPTIONS],
  async inspect(args, { host }) {
    const { permanent, offline } = args;
    const setting = zoneSetting(args);
    if (offline && !permanent)
      throw new ModuleFailure('offline cannot be enabled unless permanent changes are allowed');
    if (setting.isPermanentOnly && (!permanent || (args.immediate && !offline))) {
      throw new ModuleFailure(
        "Zone operations must be permanent. Make sure you didn't set the 'permanent' flag to 'false' or the 'immediate' flag to 'true'.",
      );
    }
    const wantsRuntime = (args.immediate || !permanent) && !setting.isPermanentOnly;
    const answers = await probe(host, {
      installed: sh`command -v firewall-cmd || exit 127`,
      running: IS_RUNNING,
      runtime: wantsRuntime ? sh`${IS_RUNNING} && firewall-cmd ${setting.query}` : undefined,
      stored: permanent ? permanently(setting.query) : undefined,
    });
    requireTool('firewall-cmd', answers.installed);
    const isRunning = answers.running.exitCode === 0;
    if (wantsRuntime && !isRunning && !offline) {
      throw new ModuleFailure(
        'firewall is not currently running, unable to perform immediate actions without a running firewall daemon',
      );
    }
    const differs = (answer: ToolOutput): boolean =>
      !setting.isAsWanted((ABSENT.has(answer.exitCode) ? answer : checked(answer)).stdout, answer.exitCode === 0);
    const timeout = flag('--timeout', Boolean(setting.canExpire) && args.timeout > 0 && args.timeout);
    const change = byRunning(
      permanent && differs(answers.stored) ? permanently(setting.change) : undefined,
      wantsRuntime && isRunning && differs(answers.runtime) ? sh`firewall-cmd ${setting.change} ${timeout}` : undefined,
    );
    const scope = permanent
      ? `Permanent${wantsRuntime && isRunning ? ' and Non-Permanent(immediate)' : ''}`
      : 'Non-permanent';
    const msg = `${scope} operation${change.apply ? `, Changed ${setting.description} to ${args.state}` : ''}`;
    return { result: { msg }, ...change };
  },
});
