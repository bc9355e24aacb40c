// The versions that an install without a network has at hand: in its bundle, or in its folders of files and images.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../core/errors.js';
import { toDict } from '../../values/plain.js';
import { isStated } from '../spec/defaults.js';
import type { ClusterSpec, HostSpec } from '../spec/spec.js';
import { newest } from '../spec/versions/compare.js';
import { releasesOf, versionWithSum } from '../spec/versions/lookup.js';
import { RELEASES, type ArtifactName } from '../spec/versions/releases.js';
import type { VersionVariable } from '../spec/versions/table.js';
import { tagOf } from '../spec/versions/tags.js';
import { parseImage } from './registry/reference.js';
import { chooseArtifact, type Supplies } from './supplies.js';

/** By variable: the versions at hand, the likeliest first. */
export type Stock = ReadonlyMap<VersionVariable, readonly string[]>;

type Held = readonly [VersionVariable, string];

/** The components that are only an image, and the variable that names its repository. */
const IMAGES = [
  ['coredns_version', 'coredns_image_repo'],
  ['nodelocaldns_version', 'nodelocaldns_image_repo'],
  ['kube_vip_version', 'kube_vip_image_repo'],
  ['pod_infra_image_tag', 'pod_infra_image_repo'],
  ['nginx_image_tag', 'nginx_image_repo'],
  ['haproxy_image_tag', 'haproxy_image_repo'],
] as const;

const PLATFORMS = (['amd64', 'arm64'] as const).flatMap((architecture) =>
  ['99', undefined].map((glibc) => ({ architecture, glibc })),
);

function isListed([variable, version]: Held): boolean {
  return releasesOf(variable).some((release) => release.version === version);
}

function amongImages({ settings }: ClusterSpec, names: readonly string[]): Held[] {
  return IMAGES.flatMap(([variable, repository]) => {
    const prefix = parseImage(`${settings[repository]}:tag`).name.slice(0, -'tag'.length);
    const tags = names.filter((name) => name.startsWith(prefix)).flatMap((name) => tagOf(name) ?? []);
    return tags.map((tag): Held => [variable, variable.endsWith('_tag') ? tag : tag.replace(/^v/, '')]);
  });
}

/** A folder has no index, so only the listed releases are looked for. */
function inFolder({ variablesOf }: Supplies, { name: hostName }: HostSpec): Held[] {
  if (!isStated(variablesOf, hostName, 'tsprov_artifacts_dir')) return [];
  return Object.entries(RELEASES).flatMap(([name, { variables }]) => {
    if (isStated(variablesOf, hostName, variables.version) || name === 'kubeadm' || name === 'kubectl') return [];
    const isThere = ([variable, version]: Held): boolean =>
      PLATFORMS.some((platform) => {
        const host = { name: hostName, defaults: toDict({ [variable]: version }) };
        const { url } = chooseArtifact(name as ArtifactName, variablesOf, host, platform);
        return url.startsWith('file:') && existsSync(fileURLToPath(url));
      });
    return releasesOf(variables.version)
      .map(({ version }): Held => [variables.version, version])
      .filter(isThere);
  });
}

/** A file that the inventory names is of the release whose sum it has, or whose number is in its URL. */
function inNamedFiles({ variablesOf }: Supplies, { name: hostName }: HostSpec): Held[] {
  return Object.entries(RELEASES).flatMap(([name, { variables }]) => {
    const [hasUrl, hasSum] = [variables.url, variables.checksum].map((each) => isStated(variablesOf, hostName, each));
    if (!hasUrl && !hasSum) return [];
    // With a number that no release has, a template of the version names none.
    const host = { name: hostName, defaults: toDict({ [variables.version]: '0.0.0' }) };
    const { url, sha256 = '' } = chooseArtifact(name as ArtifactName, variablesOf, host, PLATFORMS[0]!);
    const numbers: readonly string[] = url.match(/\d+(\.\d+)+/g) ?? [];
    const inUrl = releasesOf(variables.version).find((release) => hasUrl && numbers.includes(release.version));
    const version = versionWithSum(variables.version, sha256) ?? inUrl?.version;
    return version ? [[variables.version, version] as const] : [];
  });
}

async function held(spec: ClusterSpec, supplies: Supplies, readsArchives: boolean): Promise<Held[]> {
  const host = spec.controlPlanes[0] ?? spec.hosts[0];
  const index = await supplies.bundle?.index();
  const archives = index?.archives ?? (host && readsArchives ? await supplies.ownArchives(host) : []);
  const names = archives.flatMap(({ images }) => images.map(({ name }) => name));
  const files = host && !index ? [...inNamedFiles(supplies, host), ...inFolder(supplies, host)] : [];
  // An archive of the user's may hold any nginx, for pods of their own.
  if (!index) return [...files, ...amongImages(spec, names).filter(isListed)];
  const artifacts = index.artifacts.filter(({ name }) => Object.hasOwn(RELEASES, name));
  return [
    ...artifacts.map(({ name, version }): Held => [RELEASES[name as ArtifactName].variables.version, version]),
    ...amongImages(spec, names),
  ];
}

/** What cannot be read holds nothing here; preflight says why. */
export async function offlineStock(spec: ClusterSpec, supplies: Supplies, readsArchives: boolean): Promise<Stock> {
  const found = await held(spec, supplies, readsArchives).catch((error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  const stock = new Map<VersionVariable, string[]>();
  for (const [variable] of found) {
    const versions = found.filter(([name]) => name === variable).map(([, version]) => version);
    const listed = releasesOf(variable).flatMap(({ version }) => (versions.includes(version) ? [version] : []));
    stock.set(variable, [...listed, newest(versions)!]);
  }
  return stock;
}
