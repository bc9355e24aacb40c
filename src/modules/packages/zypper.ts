import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import type { ToolOutput } from '../../transport/probe.js';
import type { PlainRecord } from '../../values/plain.js';
import { splitShellWords } from '../../values/shell-words.js';
import { checked, flag, probe, readTool, requireTool, runTool } from '../support/system-tools.js';

const zypperArguments = {
  name: { type: 'str[]', required: true, aliases: ['pkg'] },
  state: {
    type: 'str',
    default: 'present',
    choices: ['present', 'latest', 'absent', 'dist-upgrade', 'installed', 'removed'],
  },
  type: {
    type: 'str',
    default: 'package',
    choices: ['package', 'patch', 'pattern', 'product', 'srcpackage', 'application'],
  },
  update_cache: { type: 'bool', default: false, aliases: ['refresh'] },
  disable_gpg_check: { type: 'bool', default: false },
  disable_recommends: { type: 'bool', default: true },
  force: { type: 'bool', default: false },
  force_resolution: { type: 'bool', default: false },
  oldpackage: { type: 'bool', default: false },
  allow_vendor_change: { type: 'bool', default: false },
  replacefiles: { type: 'bool', default: false },
  clean_deps: { type: 'bool', default: false },
  skip_post_errors: { type: 'bool', default: false },
  quiet: { type: 'bool', default: true },
  simple_errors: { type: 'bool', default: false },
  extra_args: { type: 'str' },
  extra_args_precommand: { type: 'str' },
} as const;

type ZypperArguments = Arguments<typeof zypperArguments>;

/** zypper's exit codes that are no failure. */
const [REBOOT_NEEDED, RESTART_NEEDED, REPOSITORY_SKIPPED, SCRIPT_FAILED] = [102, 103, 106, 107];

const isRemoval = ({ state }: ZypperArguments): boolean => state === 'absent' || state === 'removed';
const isEverything = ({ name }: ZypperArguments): boolean => name.length === 1 && name[0] === '*';
const hasVersion = (target: string): boolean => /[<>=]/.test(target);
const bare = (target: string): string => target.replace(/^[-+~]/, '');

/** The targets that rpm alone cannot tell to be in order. It answers much sooner than zypper. */
async function openTargets(host: HostReader, args: ZypperArguments): Promise<string[]> {
  const targets = args.name.filter(Boolean);
  const hasOwnRoot = Boolean(args.extra_args_precommand);
  if (args.type !== 'package' || hasOwnRoot || args.state === 'latest' || (args.force && !isRemoval(args)))
    return targets;
  const plain = targets.filter((target) => /^[-+~]?\w[\w+.-]*$/.test(target) && !target.endsWith('.rpm'));
  const ask = (name: string): Command => sh`rpm --query --quiet ${name} || rpm --query --quiet --whatprovides ${name}`;
  const answers = await probe(host, Object.fromEntries(plain.map((target) => [target, ask(bare(target))])));
  return targets.filter((target) => {
    const answer = answers[target];
    if (!answer || answer.stderr) return true;
    const isUnwanted = isRemoval(args) || /^[-~]/.test(target);
    return (requireTool('rpm', answer).exitCode === 0) === isUnwanted;
  });
}

function operation(args: ZypperArguments, targets: readonly string[]): string[] {
  if (isRemoval(args)) return ['remove', '--type', args.type, ...flag('--clean-deps', args.clean_deps)];
  const common = [
    '--auto-agree-with-licenses',
    ...flag('--no-recommends', args.disable_recommends),
    ...flag('--force-resolution', args.force_resolution),
    ...flag('--replacefiles', args.replacefiles),
  ];
  if (args.state === 'dist-upgrade')
    return ['dist-upgrade', ...common, ...flag('--allow-vendor-change', args.allow_vendor_change)];
  if (isEverything(args))
    return args.type === 'patch' ? ['patch', ...common] : ['update', '--type', args.type, ...common];
  const allowsOlder = args.oldpackage || targets.some(hasVersion);
  return [
    'install',
    '--type',
    args.type,
    ...common,
    ...flag('--force', args.force),
    ...flag('--oldpackage', allowsOlder),
  ];
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** Whether zypper's XML tells of a change. Throws its own words if it failed. */
export function outcomeOf(
  output: ToolOutput,
  { skip_post_errors }: Pick<ZypperArguments, 'skip_post_errors'>,
): boolean {
  const { exitCode: rc, stdout, stderr } = requireTool('zypper', output);
  if ([0, REBOOT_NEEDED, RESTART_NEEDED, REPOSITORY_SKIPPED].includes(rc) || (rc === SCRIPT_FAILED && skip_post_errors))
    return /<to-[a-z-]+>\s*<solvable /.test(stdout);
  const said = Array.from(stdout.matchAll(/<(?:message type="error"|description)>([^<]+)/g), ([, text]) =>
    text!.trim(),
  );
  const reason = said.join('\n').replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity);
  throw new ModuleFailure(`Zypper run failed with return code ${rc}. ${reason || stderr}`.trim(), {
    rc,
    stdout,
    stderr,
  });
}

export const zypperModule = defineModule({
  name: 'community.general.zypper',
  summary: "Installs, upgrades and removes SUSE's packages, patterns and patches.",
  arguments: zypperArguments,
  async inspect(args, { host, checkMode }) {
    const { name, state, update_cache } = args;
    if (state === 'dist-upgrade' && !isEverything(args))
      throw new ModuleFailure("Can not dist-upgrade specific packages: set name to '*'");
    if (isEverything(args) && state !== 'latest' && state !== 'dist-upgrade')
      throw new ModuleFailure("The name '*' needs the state latest or dist-upgrade");
    if (isRemoval(args) && (args.type === 'patch' || name.some((target) => /^\+|:\/\/|\.rpm$/.test(target))))
      throw new ModuleFailure("Patches, files, URLs and names with a '+' cannot be removed");

    const targets = isEverything(args) ? [] : await openTargets(host, args);
    const hasWork = isEverything(args) || targets.length > 0;
    const zypper = sh`zypper ${flag('--quiet', args.quiet)} --non-interactive --xmlout ${splitShellWords(args.extra_args_precommand ?? '')} ${flag('--no-gpg-checks', args.disable_gpg_check)}`;
    const operands = isRemoval(args) ? targets.map(bare) : targets;
    const command = (isTrial: boolean): Command =>
      sh`${zypper} ${operation(args, targets)} ${flag('--dry-run', isTrial)} ${splitShellWords(args.extra_args ?? '')} ${operands.length > 0 ? ['--', ...operands] : []}`;
    const report = (output: ToolOutput): PlainRecord => {
      // Removing what is not there is no failure.
      const isGone = isRemoval(args) && output.exitCode === 104;
      return {
        changed: outcomeOf(isGone ? { ...output, exitCode: 0 } : output, args),
        rc: isGone ? 0 : output.exitCode,
        stdout: output.stdout,
        stderr: output.stderr,
      };
    };
    const result = { name, state, update_cache, rc: 0 };
    if (checkMode) return { result: { ...result, ...(hasWork && report(await readTool(host, command(true)))) } };
    if (!hasWork && !update_cache) return { result };
    return {
      result,
      async apply(writable) {
        if (update_cache)
          checked(requireTool('zypper', await runTool(writable, sh`${zypper} refresh`)), 'Zypper refresh run failed: ');
        if (!hasWork) return { changed: false };
        const first = await runTool(writable, command(false));
        // zypper has upgraded itself, and left the rest for its successor.
        if (first.exitCode === RESTART_NEEDED)
          return { ...report(await runTool(writable, command(false))), changed: true };
        return report(first);
      },
    };
  },
});
