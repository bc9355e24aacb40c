import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import type { Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import type { ToolOutput } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { checked, probe, readTool, requireTool } from '../../support/system-tools.js';
import { runWhenUnlocked } from '../package-lock.js';
import { dnf, dnfArguments, entriesOf, type DnfArguments } from './dnf-arguments.js';
import { listPackages } from './dnf-list.js';
import { isArchive, parseTransactionTable, planCalls, remarks, type Request } from './dnf-plan.js';
import { fullName, parsePackages, queryRpm, type RpmPackage } from './rpm-database.js';

const WOULD_CHANGE = 'Check mode: No changes made, but would have if not in check mode';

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

async function simulate(args: DnfArguments, call: string[], { host }: ModuleContext): Promise<string> {
  const output = requireTool('dnf', await readTool(host, dnf(args, '--assumeno', ...call)));
  if (output.exitCode !== 0 && !/Operation aborted/.test(output.stdout + output.stderr)) throw failure(output);
  return output.stdout;
}

async function commit(host: Host, args: DnfArguments, call: string[], context: ModuleContext): Promise<string> {
  const output = await runWhenUnlocked(host, dnf(args, '-y', ...call), args.lock_timeout, context);
  if (output.exitCode !== 0) throw failure(output);
  return output.stdout;
}

async function inspectPackages(args: DnfArguments, context: ModuleContext): Promise<Inspection> {
  const [requests, installed] = await readState(args, context);
  const calls = planCalls(args, requests, installed);
  const perform = async (run: (call: string[]) => Promise<string>): Promise<PlainRecord> => {
    const changes: string[] = [];
    for (const call of calls) changes.push(...parseTransactionTable(await run(call), installed));
    const lines = args.download_only ? changes.map((line) => line.replace('Installed', 'Downloaded')) : changes;
    const changed = changes.length > 0;
    const msg = changed ? (context.checkMode ? WOULD_CHANGE : '') : 'Nothing to do';
    return { changed, msg, rc: 0, results: [...remarks(args, requests, installed), ...lines] };
  };
  if (context.checkMode || (calls.length === 0 && !args.update_cache)) {
    return { result: await perform((call) => simulate(args, call, context)) };
  }
  return {
    async apply(host) {
      if (calls.length === 0) await commit(host, args, ['makecache'], context);
      const outcome = await perform((call) => commit(host, args, call, context));
      return requests.length === 0 && calls.length === 0 ? { ...outcome, msg: 'Cache updated' } : outcome;
    },
  };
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
    if (args.list === undefined) return inspectPackages(args, context);
    return { result: { msg: '', results: await listPackages(context.host, args, args.list) } };
  },
});
