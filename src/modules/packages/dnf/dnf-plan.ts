import { ModuleFailure } from '../../../engine/module.js';
import { flag } from '../../support/system-tools.js';
import type { DnfArguments } from './dnf-arguments.js';
import { isNewerThanSpec, matchesSpec, type RpmPackage } from './rpm-database.js';

/** One entry of `name`, with what the host says of it. */
export interface Request {
  readonly spec: string;
  /** The full name of the package, when the spec is a file or a URL. */
  readonly archiveName: string | undefined;
  /** Whether an installed package provides this capability or file. */
  readonly isProvided: boolean;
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
  const state = args.state ?? (args.autoremove ? 'absent' : 'present');
  const isRemoval = state === 'absent' || state === 'removed';
  if (args.autoremove && !isRemoval) throw new ModuleFailure('Autoremove should be used alone or with state=absent');
  const nameOf = ({ spec, archiveName }: Request): string => archiveName ?? spec;
  const isInstalled = (request: Request): boolean =>
    request.isProvided || installed.some((rpm) => matchesSpec(rpm, nameOf(request)));
  // Only dnf knows of groups and modules, and of everything that a wildcard stands for.
  const isGroup = ({ spec }: Request): boolean => spec.startsWith('@');
  const call = (start: string[], targets: string[]): string[][] => (targets.length > 0 ? [[...start, ...targets]] : []);

  if (isRemoval) {
    const targets = requests.filter((request) => isGroup(request) || isInstalled(request)).map(nameOf);
    return [...call(['remove'], targets), ...(args.autoremove ? [['autoremove']] : [])];
  }
  const wouldDowngrade = (request: Request): boolean => installed.some((rpm) => isNewerThanSpec(rpm, nameOf(request)));
  const allowed = requests.filter((request) => args.allow_downgrade || !wouldDowngrade(request));
  const specs = (chosen: (request: Request) => boolean): string[] => allowed.filter(chosen).map(({ spec }) => spec);
  const install = ['install', ...installOptions(args)];
  const missing = specs((request) => !isInstalled(request));
  if (state !== 'latest') return call(install, missing);

  const filters = [...flag('--security', args.security), ...flag('--bugfix', args.bugfix)];
  const upgrade = ['upgrade', ...installOptions(args), ...filters];
  if (requests.some(({ spec }) => spec === '*')) return [upgrade];
  const upgradable = specs((request) => isGroup(request) || (isInstalled(request) && !request.archiveName));
  return [...(args.update_only ? [] : call(install, missing)), ...call(upgrade, upgradable)];
}

/** Reads the table that dnf shows before it asks, in which a long name pushes the other columns to the next line. */
export function parseTransactionTable(output: string): string[] {
  const sections = output.matchAll(/^(Installing|Upgrading|Downgrading|Reinstalling|Removing).*:\n((?: .*\n)+)/gm);
  return Array.from(sections).flatMap(([, verb, rows = '']) =>
    Array.from(
      rows.matchAll(/^ (\S+)\s+(\S+)\s+(?:0:)?(\S+)\s+\S+\s+[\d.]+ /gm),
      ([, name, arch, version]) => `${verb === 'Removing' ? 'Removed' : 'Installed'}: ${name}-${version}.${arch}`,
    ),
  );
}
