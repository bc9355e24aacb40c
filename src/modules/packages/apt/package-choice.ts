import { ModuleFailure } from '../../../engine/module.js';
import { fnmatch } from '../../../values/fnmatch.js';
import { compareDebianVersions } from './debian-version.js';
import { shortName, type DpkgStatus } from './dpkg-status.js';

/** `name`, `name=1.*` or `name>=1.0`. */
export interface PackageSpec {
  readonly name: string;
  readonly operator: '=' | '>=' | undefined;
  readonly version: string;
}

/** What the repositories offer of one package. A virtual package has no versions. */
export interface Offer {
  readonly candidate: string | undefined;
  /** Newest first. */
  readonly versions: readonly string[];
}

export interface InstallPolicy {
  readonly latest: boolean;
  readonly onlyUpgrade: boolean;
}

export function parseSpec(text: string, architecture: string): PackageSpec {
  const match = /^([\w*?[][^\s=<>]*)(?:(>?=)([^\s=]+))?$/.exec(text.trim());
  if (!match) throw new ModuleFailure(`invalid package spec: ${text}`);
  return {
    name: shortName(match[1]!, architecture),
    operator: match[2] as PackageSpec['operator'],
    version: match[3] ?? '',
  };
}

export function isWildcard({ name }: PackageSpec): boolean {
  return /[*?[]/.test(name);
}

/** Foreign architectures match only a pattern that names one. */
export function expandWildcard(spec: PackageSpec, names: Iterable<string>): PackageSpec[] {
  if (!isWildcard(spec)) return [spec];
  return Array.from(names)
    .filter((name) => name.includes(':') === spec.name.includes(':') && fnmatch(name, spec.name))
    .map((name) => ({ ...spec, name }));
}

function accepts({ operator, version }: PackageSpec, actual: string): boolean {
  if (operator === undefined) return true;
  return operator === '=' ? fnmatch(actual, version) : compareDebianVersions(actual, version) >= 0;
}

export function isSatisfied(spec: PackageSpec, status: DpkgStatus): boolean {
  const current = status.packages.get(spec.name);
  return current !== undefined && current.isInstalled && accepts(spec, current.version);
}

/** Reads `apt-cache policy`. */
export function parseOffers(output: string): Map<string, Offer> {
  const offers = Array.from(output.matchAll(/^(\S+):\n((?: .*\n?)*)/gm), ([, name = '', details = '']) => {
    const candidate = /Candidate: ([^(\s]\S*)/.exec(details)?.[1];
    const versions = Array.from(details.matchAll(/^ (?:\*\*\*|   ) (\S+) -?\d+/gm), (match) => match[1]!);
    return [name, { candidate, versions }] as const;
  });
  return new Map(offers);
}

/** The word that makes apt-get satisfy the spec, or undefined if it is satisfied. */
export function installTarget(
  spec: PackageSpec,
  status: DpkgStatus,
  offer: Offer | undefined,
  { latest, onlyUpgrade }: InstallPolicy,
): string | undefined {
  const current = status.packages.get(spec.name);
  if ((onlyUpgrade && !current?.isInstalled) || (!latest && isSatisfied(spec, status))) return undefined;
  if (!offer) throw new ModuleFailure(`No package matching '${spec.name}' is available`);
  if (offer.versions.length === 0) {
    const providers = [...status.packages.values()].filter(({ provides }) => provides.includes(spec.name));
    const provider = providers.find(({ isInstalled }) => isInstalled);
    if (!provider) return spec.name;
    return latest ? provider.name : undefined;
  }
  const version = [offer.candidate, ...(spec.operator === '=' ? offer.versions : [])].find(
    (one) => one && accepts(spec, one),
  );
  if (version === undefined) {
    if (spec.operator === undefined) throw new ModuleFailure(`No package matching '${spec.name}' is available`);
    throw new ModuleFailure(`no available installation candidate for ${spec.name}${spec.operator}${spec.version}`);
  }
  if (isSatisfied(spec, status) && compareDebianVersions(version, current!.version) <= 0) return undefined;
  return spec.operator === undefined ? spec.name : `${spec.name}=${version}`;
}

export function removalTargets(specs: readonly PackageSpec[], status: DpkgStatus, purge: boolean): string[] {
  return specs
    .flatMap((spec) => expandWildcard(spec, status.packages.keys()))
    .filter((spec) => {
      const current = status.packages.get(spec.name);
      return current !== undefined && (current.hasFiles || purge) && accepts(spec, current.version);
    })
    .map(({ name }) => name);
}
