import { defineModule, ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import type { Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import type { PlainRecord } from '../../../values/plain.js';
import { checked, probe, readTool, requireTool, type ToolOutput } from '../../support/system-tools.js';
import { runWhenUnlocked } from '../package-lock.js';
import { dnf, dnfArguments, entriesOf, type DnfArguments } from './dnf-arguments.js';
import { listPackages } from './dnf-list.js';
import { isArchive, parseTransactionTable, planCalls, type Request } from './dnf-plan.js';
import { fullName, parsePackages, queryRpm, type RpmPackage } from './rpm-database.js';

const NOTHING_TO_DO = { changed: false, msg: 'Nothing to do', rc: 0, results: [] };

async function readState(args: DnfArguments, { host }: ModuleContext): Promise<[Request[], RpmPackage[]]> {
  const specs = entriesOf(args.name);
  const odd = specs.find(
    (spec) => spec.startsWith('-') || (/\s/.test(spec) && !/[@<=>(]/.test(spec) && !isArchive(spec)),
  );
  if (odd !== undefined) throw new ModuleFailure(`'${odd}' is not one package: give several as a list, or with commas`);
  const questions: Record<string, Command> = { all: queryRpm(args.installroot, '-a') };
  for (const [index, spec] of specs.entries()) {
    questions[index] = isArchive(spec) ? queryRpm('/', '-p', spec) : queryRpm(args.installroot, '--whatprovides', spec);
  }
  const answers = await probe(host, questions);
  const installed = parsePackages(checked(requireTool('rpm', answers.all!)).stdout);
  const requests = specs.map((spec, index) => {
    const { exitCode, stdout } = answers[index]!;
    // A URL that rpm cannot fetch is left to dnf, which has its own proxy and certificates.
    const archive = isArchive(spec) && exitCode === 0 ? parsePackages(stdout)[0] : undefined;
    return { spec, archiveName: archive && fullName(archive), isProvided: !isArchive(spec) && exitCode === 0 };
  });
  return [requests, installed];
}

function failure({ stdout, stderr }: ToolOutput): ModuleFailure {
  const unknown = Array.from((stdout + stderr).matchAll(/^No match for argument: (.*)/gm), (match) => match[1]);
  const failures = unknown.map((spec) => `No package ${spec} available.`);
  const message = failures.length > 0 ? 'Failed to install some of the specified packages' : stderr.trim();
  return new ModuleFailure(message, { failures, rc: 1, results: [] });
}

async function simulate(args: DnfArguments, calls: string[][], { host }: ModuleContext): Promise<PlainRecord> {
  const results: string[] = [];
  for (const call of calls) {
    const output = requireTool('dnf', await readTool(host, dnf(args, '--assumeno', ...call)));
    if (output.exitCode !== 0 && !/Operation aborted/.test(output.stdout + output.stderr)) throw failure(output);
    results.push(...parseTransactionTable(output.stdout));
  }
  if (results.length === 0) return NOTHING_TO_DO;
  return { changed: true, msg: 'Check mode: No changes made, but would have if not in check mode', rc: 0, results };
}

async function commit(
  host: Host,
  args: DnfArguments,
  calls: string[][],
  before: readonly RpmPackage[],
  context: ModuleContext,
): Promise<PlainRecord> {
  const results: string[] = [];
  for (const call of calls) {
    const output = await runWhenUnlocked(host, dnf(args, '-y', ...call), args.lock_timeout, context);
    if (output.exitCode !== 0) throw failure(output);
    results.push(...parseTransactionTable(output.stdout));
  }
  if (results.length === 0) return NOTHING_TO_DO;
  if (args.download_only) {
    return { changed: true, msg: '', rc: 0, results: results.map((line) => line.replace('Installed', 'Downloaded')) };
  }
  // The table leaves out the versions that an upgrade replaces.
  const after = new Set(
    parsePackages(checked(await readTool(host, queryRpm(args.installroot, '-a'))).stdout).map(fullName),
  );
  const removed = before
    .map(fullName)
    .filter((name) => !after.has(name))
    .map((name) => `Removed: ${name}`);
  return { changed: true, msg: '', rc: 0, results: [...new Set([...results, ...removed])] };
}

export const dnfModule = defineModule({
  name: 'ansible.builtin.dnf',
  summary: 'Installs, upgrades and removes packages with dnf.',
  arguments: dnfArguments,
  mutuallyExclusive: [
    ['name', 'list'],
    ['best', 'nobest'],
  ],
  async inspect(args, context) {
    if (args.list !== undefined)
      return { result: { msg: '', results: await listPackages(context.host, args, args.list) } };
    const [requests, installed] = await readState(args, context);
    const calls = planCalls(args, requests, installed);
    if (context.checkMode) return { result: await simulate(args, calls, context) };
    if (calls.length === 0 && !args.update_cache) return { result: NOTHING_TO_DO };
    return {
      async apply(host) {
        const outcome = await commit(host, args, calls.length > 0 ? calls : [['makecache']], installed, context);
        return requests.length === 0 && calls.length === 0 ? { ...outcome, msg: 'Cache updated' } : outcome;
      },
    };
  },
});
