import { isOlder, minorRelease } from './compare.js';
import type { Release } from './component.js';
import { COMPONENTS, type VersionVariable } from './table.js';

export const VERSION_VARIABLES = Object.keys(COMPONENTS) as VersionVariable[];

export const DEFAULT_KUBERNETES: string = COMPONENTS.kube_version.releases[0].version;

export function releasesOf(variable: VersionVariable): readonly Release[] {
  return COMPONENTS[variable].releases;
}

/** The entry that speaks for the version's minor release. */
export function headOf(variable: VersionVariable, version: string): Release | undefined {
  return releasesOf(variable).find((release) => minorRelease(release.version) === minorRelease(version));
}

/** The newest release that suits a cluster of that Kubernetes. */
export function defaultVersion(variable: VersionVariable, kubernetes: string = DEFAULT_KUBERNETES): string {
  const suits = ({ version, defaultFrom }: Release): boolean =>
    !isOlder(kubernetes, defaultFrom ?? headOf(variable, version)?.needs ?? '0');
  return releasesOf(variable).find(suits)!.version;
}

/** `path` is the file's on its publisher's site. */
export function pinnedSum(variable: VersionVariable, version: string, path: string): string | undefined {
  const { sums = {} } = releasesOf(variable).find((release) => release.version === version) ?? {};
  return Object.entries(sums).find(([end]) => `/${path}`.endsWith(`/${end}`))?.[1];
}

export function versionWithSum(variable: VersionVariable, sum: string): string | undefined {
  return releasesOf(variable).find(({ sums = {} }) => Object.values(sums).includes(sum))?.version;
}

/** Words such as "on 2026-10-27" or "before 2026-10-27", if the version's support had ended by `today`. */
export function endOfLife(variable: VersionVariable, version: string, today: string): string | undefined {
  const own = headOf(variable, version)?.ends;
  if (own !== undefined) return own < today ? `on ${own}` : undefined;
  const later = releasesOf(variable).findLast((release) => release.ends && isOlder(version, release.version))?.ends;
  return later !== undefined && later < today ? `before ${later}` : undefined;
}
