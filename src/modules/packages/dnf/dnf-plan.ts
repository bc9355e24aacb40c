import { ModuleFailure } from '../../../engine/module.js';
import { flag } from '../../support/system-tools.js';
import type { DnfArguments } from './dnf-arguments.js';
import { fullName, isNewerThanSpec, matchesSpec, type RpmPackage } from './rpm-database.js';

/** One entry of `name`, with what the host says of it. */
export interface Request {
  readonly spec: string;
  /** The full name of the package, when the spec is a file or a URL. */
  readonly archiveName: string | undefined;
  /** Whether an installed package provides this capability or file. */
  readonly isProvided: boolean;
}

const TABLE_SECTION = /^(Installing|Upgrading|Downgrading|Reinstalling|Removing).*:\n((?: .*\n)+)/gm;
const TABLE_ROW = /^ (\S+)\s+(\S+)\s+(?:0:)?(\S+)\s+\S+\s+[\d.]+ /gm;

function isRemoval({ state, autoremove }: DnfArguments): boolean {
  return state === undefined ? autoremove : state === 'absent' || state === 'removed';
}

export function isArchive(spec: string): boolean {
  return spec.endsWith('.rpm') || spec.includes('://');
}

function installOptions(args: DnfArguments): string[] {
  return [
    ...flag('--allowerasing', args.allowerasing),
    ...flag('--skip-broken', args.skip_broken),
    ...flag('--downloadonly', args.download_only),
    ...flag('--destdir', args.download_only && args.download_dir),
  ];
}

/** The calls of dnf that the task needs, each as its verb, options and targets. */
export function planCalls(
  args: DnfArguments,
  requests: readonly Request[],
  installed: readonly RpmPackage[],
): string[][] {
  if (args.autoremove && !isRemoval(args))
    throw new ModuleFailure('Autoremove should be used alone or with state=absent');
  const nameOf = ({ spec, archiveName }: Request): string => archiveName ?? spec;
  const isInstalled = (request: Request): boolean =>
    request.isProvided || installed.some((rpm) => matchesSpec(rpm, nameOf(request)));
  // Only dnf knows of groups and modules, and of everything that a wildcard stands for.
  const isGroup = ({ spec }: Request): boolean => spec.startsWith('@');
  const call = (start: string[], targets: string[]): string[][] => (targets.length > 0 ? [[...start, ...targets]] : []);

  if (isRemoval(args)) {
    const targets = requests.filter((request) => isGroup(request) || isInstalled(request)).map(nameOf);
    return [...call(['remove'], targets), ...(args.autoremove ? [['autoremove']] : [])];
  }
  const wouldDowngrade = (request: Request): boolean => installed.some((rpm) => isNewerThanSpec(rpm, nameOf(request)));
  const allowed = requests.filter((request) => args.allow_downgrade || !wouldDowngrade(request));
  const specs = (chosen: (request: Request) => boolean): string[] => allowed.filter(chosen).map(({ spec }) => spec);
  const install = ['install', ...installOptions(args)];
  const missing = specs((request) => !isInstalled(request));
  if (args.state !== 'latest') return call(install, missing);

  const filters = [...flag('--security', args.security), ...flag('--bugfix', args.bugfix)];
  const upgrade = ['upgrade', ...installOptions(args), ...filters];
  if (requests.some(({ spec }) => spec === '*')) return [upgrade];
  const upgradable = specs((request) => isGroup(request) || (isInstalled(request) && !request.archiveName));
  return [...(args.update_only ? [] : call(install, missing)), ...call(upgrade, upgradable)];
}

/** Reads the table that dnf shows before it asks, in which a long name pushes the other columns to the next line. */
export function parseTransactionTable(output: string, installed: readonly RpmPackage[]): string[] {
  const added: string[] = [];
  const removed: string[] = [];
  for (const [, verb = '', rows = ''] of output.matchAll(TABLE_SECTION)) {
    for (const [, name, arch, version] of rows.matchAll(TABLE_ROW)) {
      (verb === 'Removing' ? removed : added).push(`${name}-${version}.${arch}`);
      if (verb.endsWith('grading'))
        removed.push(...installed.filter((rpm) => rpm.name === name && rpm.arch === arch).map(fullName));
    }
  }
  return [...added.map((name) => `Installed: ${name}`), ...removed.map((name) => `Removed: ${name}`)];
}

/** What Ansible says of files and wildcards, whether or not anything changes. */
export function remarks(args: DnfArguments, requests: readonly Request[], installed: readonly RpmPackage[]): string[] {
  const specs = requests.map(({ spec }) => spec);
  if (!isRemoval(args)) return specs.filter(isArchive).map((file) => `Installed ${file}`);
  const unmatched = specs.filter((spec) => spec.includes('*') && !installed.some((rpm) => matchesSpec(rpm, spec)));
  return unmatched.map((spec) => `${spec} is not installed`);
}
