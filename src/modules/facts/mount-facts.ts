import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { fnmatch } from '../../values/fnmatch.js';
import type { PlainRecord } from '../../values/plain.js';
import { probe } from '../support/system-tools.js';
import { LIST_UUIDS, parseMountTable, parseUsage, parseUuids, usageCommand } from './mounts.js';
import { takeSurvey, type Survey } from './survey.js';

const SOURCE_GROUPS: Readonly<Record<string, readonly string[]>> = {
  dynamic: ['/etc/mtab', '/proc/mounts'],
  static: ['/etc/fstab'],
  all: ['/etc/mtab', '/proc/mounts', '/etc/fstab'],
};
const TIMED_OUT = /^(124|143)$/m;

type Mount = PlainRecord & { readonly mount: string; readonly device: string; readonly fstype: string };

export const mountFacts = defineModule({
  name: 'ansible.builtin.mount_facts',
  summary: 'Lists mounted and configured file systems.',
  arguments: {
    devices: { type: 'str[]', default: ['*'] },
    fstypes: { type: 'str[]', default: ['*'] },
    sources: { type: 'str[]', default: ['all'] },
    mount_binary: { type: 'str', default: 'mount' },
    timeout: { type: 'float' },
    on_timeout: { type: 'str', choices: ['error', 'warn', 'ignore'], default: 'error' },
    include_aggregate_mounts: { type: 'bool' },
  },
  async inspect(args, context) {
    const fits = (text: string, patterns: readonly string[]): boolean =>
      patterns.some((pattern) => fnmatch(text, pattern));
    const sources = [...new Set(args.sources.flatMap((source) => SOURCE_GROUPS[source] ?? source))];
    const listed = (await readSources(context.host, sources, args.mount_binary)).filter(
      ({ device, fstype }) => fits(device, args.devices) && fits(fstype, args.fstypes),
    );
    const survey = await measure(
      context,
      [...new Set(listed.map(({ mount }) => mount))],
      args.timeout,
      args.on_timeout,
    );
    const [usage, uuids] = [parseUsage(survey.output('usage')), parseUuids(survey.output('uuids'))];
    const mounts = listed.map((entry) => ({
      ...entry,
      ...usage.get(entry.mount),
      uuid: /^UUID=(.*)/.exec(entry.device)?.[1] ?? uuids.get(entry.device) ?? null,
    }));
    const mountPoints: Record<string, PlainRecord> = {};
    for (const entry of mounts) mountPoints[entry.mount] ??= entry;
    return {
      result: {
        ansible_facts: { mount_points: mountPoints, aggregate_mounts: args.include_aggregate_mounts ? mounts : [] },
      },
    };
  },
});

async function readSources(host: HostReader, sources: readonly string[], mountBinary: string): Promise<Mount[]> {
  const questions = sources.map(
    (source) => [source, source === 'mount' ? sh`${mountBinary}` : sh`cat -- ${source}`] as const,
  );
  const answers = Object.entries(await probe(host, Object.fromEntries(questions)));
  // /etc/mtab is usually a link to /proc/mounts.
  const distinct = answers.filter(
    ([, { stdout }], index) => answers.findIndex(([, other]) => other.stdout === stdout) === index,
  );
  return distinct.flatMap(([source, { stdout }]) => {
    const entries = source === 'mount' ? parseMountOutput(stdout) : parseMountTable(stdout);
    return entries.map(({ line, fields }) => ({ ...fields, ansible_context: { source, source_data: line } }));
  });
}

function parseMountOutput(output: string): { line: string; fields: Mount }[] {
  return nonEmptyLines(output).flatMap((line) => {
    const [, device, mount, fstype, options] = /^(\S+) on (.+) type (\S+) \((.*)\)$/.exec(line) ?? [];
    return device && mount && fstype ? [{ line, fields: { device, mount, fstype, options } }] : [];
  });
}

async function measure(
  { host, emit }: ModuleContext,
  mountPoints: readonly string[],
  timeout: number | undefined,
  onTimeout: 'error' | 'warn' | 'ignore',
): Promise<Survey> {
  if (timeout !== undefined && timeout <= 0)
    throw new ModuleFailure("argument 'timeout' must be a positive number or null");
  // With a time limit each is asked alone, so that one hung mount does not hide the others.
  const each = sh`for point in ${mountPoints}; do ${usageCommand(sh`"$point"`)} || echo $?; done`;
  const usage = timeout === undefined ? usageCommand(sh`${mountPoints}`) : each;
  const survey = await takeSurvey(host, [{ commands: { usage, uuids: LIST_UUIDS } }], timeout);
  if (TIMED_OUT.test(survey.output('usage'))) {
    const message = `Timed out getting the size of a mount after ${timeout} seconds`;
    if (onTimeout === 'error') throw new ModuleFailure(message);
    if (onTimeout === 'warn') emit({ type: 'warning', message });
  }
  return survey;
}
