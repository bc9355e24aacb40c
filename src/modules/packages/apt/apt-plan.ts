import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { hostPath } from '../../support/host-path.js';
import { checked, flag, probe, readTool, words } from '../../support/system-tools.js';
import type { StreamedContent } from '../../support/write-file.js';
import type { AptArguments } from './apt-arguments.js';
import type { Transaction } from './apt-get.js';
import { compareDebianVersions } from './debian-version.js';
import { shortName, type DpkgStatus } from './dpkg-status.js';
import {
  expandWildcard,
  installTarget,
  isSatisfied,
  isWildcard,
  parseOffers,
  parseSpec,
  removalTargets,
  type PackageSpec,
} from './package-choice.js';

/** The task's arguments, with the file that was downloaded if `deb` is a URL. */
export type AptTask = AptArguments & { readonly archive?: StreamedContent };

async function expandAvailable(specs: PackageSpec[], { host }: ModuleContext): Promise<PackageSpec[]> {
  if (!specs.some(isWildcard)) return specs;
  const names = words(checked(await readTool(host, sh`apt-cache pkgnames`)).stdout).sort();
  return specs.flatMap((spec) => {
    const matches = expandWildcard(spec, names);
    if (matches.length === 0) throw new ModuleFailure(`No package(s) matching '${spec.name}' available`);
    return matches;
  });
}

async function planInstall(
  args: AptArguments,
  specs: PackageSpec[],
  status: DpkgStatus,
  context: ModuleContext,
): Promise<Transaction | undefined> {
  const policy = { latest: args.state === 'latest', onlyUpgrade: args.only_upgrade };
  const open = (await expandAvailable(specs, context)).filter((spec) => policy.latest || !isSatisfied(spec, status));
  if (open.length === 0) return undefined;
  const query = sh`apt-cache ${flag('-t', args.default_release)} policy ${open.map(({ name }) => name)}`;
  const offers = parseOffers(checked(await readTool(context.host, query)).stdout);
  const targets = open.flatMap((spec) => installTarget(spec, status, offers.get(spec.name), policy) ?? []);
  const options = [...flag('--only-upgrade', args.only_upgrade), ...flag('--fix-broken', args.state === 'fixed')];
  return targets.length > 0 ? { verb: 'install', options, targets } : undefined;
}

async function planArchive(
  args: AptTask,
  deb: string,
  status: DpkgStatus,
  context: ModuleContext,
): Promise<Transaction | undefined> {
  const { archive } = args;
  if (args.state !== 'present') throw new ModuleFailure('deb only supports state=present');
  const file = archive ? sh`/dev/stdin` : hostPath(deb.replace(/^file:\/\//, ''));
  const questions = {
    control: sh`dpkg-deb -W --showformat '\${Package}:\${Architecture} \${Version}' ${file}`,
    path: archive ? undefined : sh`readlink -f -- ${file}`,
  };
  const answers = await probe(context.host, questions, { stdin: archive?.open() ?? '' });
  const [name = '', version = ''] = words(checked(answers.control, 'Unable to install package: ').stdout);
  const current = status.packages.get(shortName(name, status.architecture));
  const order = current?.isInstalled ? compareDebianVersions(version, current.version) : 1;
  if (order === 0) return undefined;
  if (order < 0 && !args.force && !args.allow_downgrade)
    throw new ModuleFailure('A later version is already installed');
  return archive ? { verb: 'install', archive } : { verb: 'install', targets: [answers.path.stdout.trimEnd()] };
}

/** The call of apt-get that the task still needs, if any. */
export async function planTransaction(
  args: AptTask,
  status: DpkgStatus,
  context: ModuleContext,
): Promise<Transaction | undefined> {
  const { name: names = [], state, upgrade = 'no' } = args;
  const upgradesAll = state === 'latest' && names.includes('*');
  if (upgradesAll && names.length > 1) {
    throw new ModuleFailure('unable to install additional packages when upgrading all installed packages');
  }
  if (upgrade === 'dist' || upgrade === 'full') return { verb: 'dist-upgrade' };
  if (upgrade !== 'no' || upgradesAll) return { verb: 'upgrade', options: ['--with-new-pkgs'] };
  if (args.deb !== undefined) return planArchive(args, args.deb, status, context);
  if (names.length === 0) {
    if (args.autoclean) return { verb: 'autoclean' };
    if (args.autoremove) return { verb: 'autoremove' };
    return state === 'fixed' ? { verb: 'install', options: ['--fix-broken'] } : undefined;
  }
  const specs = names.map((name) => parseSpec(name, status.architecture));
  if (state === 'build-dep') return { verb: 'build-dep', targets: names };
  if (state !== 'absent') return planInstall(args, specs, status, context);
  const targets = removalTargets(specs, status, args.purge);
  return targets.length > 0 ? { verb: 'remove', targets } : undefined;
}
