import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../../core/errors.js';
import { parseBoolean } from '../../../values/boolean.js';
import { PyObject, type Value } from '../../../values/value.js';
import { isOlder } from './compare.js';
import { defaultVersion, pinnedSum } from './lookup.js';
import { RELEASES, type Architecture, type ArtifactName, type Publication } from './releases.js';

export type { Architecture, ArtifactName };

export interface Platform {
  readonly architecture: Architecture;
  /** Such as `2.36`. Without it, a build that needs no C library is chosen. */
  readonly glibc?: string | undefined;
}

export interface Artifact {
  readonly name: ArtifactName;
  /** Without a leading `v`. */
  readonly version: string;
  readonly architecture: Architecture;
  readonly url: string;
  /** The sum that the user gave, else the pinned one. */
  readonly sha256?: string | undefined;
  /** Where to look up the sum when there is none, and the publisher's name for the file in that list. */
  readonly checksumUrl?: string | undefined;
  readonly fileName: string;
  /** A local folder may hold another build of a pinned version. This serves where it has no checksum file. */
  readonly fallbackSha256?: string | undefined;
}

/** A manifest or a chart of the user's. For a local one, `version` is its path from the inventory's folder. */
export interface OwnFile extends Omit<Artifact, 'name' | 'architecture'> {
  readonly name: 'manifest' | 'chart';
  readonly architecture: null;
}

/** What the cache and a bundle can hold. */
export type Download = Artifact | OwnFile;

/** Gives an inventory variable with its templates evaluated. */
export type VariableReader = (name: string) => Value | undefined;

/** Every variable that `artifactFor` reads. */
export const ARTIFACT_VARIABLES: readonly string[] = [
  ...new Set(Object.values(RELEASES).flatMap(({ variables }) => Object.values(variables))),
  ...['tsprov_artifacts_dir', 'containerd_static_binary', 'calico_network_backend'],
  ...['gateway_api_channel', 'gateway_api_experimental_channel'],
];

export function artifactFor(name: ArtifactName, platform: Platform, variable: VariableReader): Artifact {
  const release = RELEASES[name];
  const { architecture } = platform;
  const version = readVersion(release.variables.version, variable) ?? defaultVersion(release.variables.version);
  const path = release.path({ version, architecture, alternative: wantsAlternative(name, platform, variable) });
  const site = siteOf(release, variable);
  const givenUrl = readLocation(release.variables.url, variable);
  const givenSum = readChecksum(release.variables.checksum, variable);
  const inLocalFolder = !givenUrl && readText('tsprov_artifacts_dir', variable) !== undefined;
  const pinned = pinnedSum(release.variables.version, version, path);
  return {
    name,
    version,
    architecture,
    url: givenUrl ?? `${site}/${path}`,
    sha256: givenSum ?? (inLocalFolder && release.checksumPath ? undefined : pinned),
    checksumUrl: release.checksumPath && `${site}/${release.checksumPath(path)}`,
    fileName: path.slice(path.lastIndexOf('/') + 1),
    fallbackSha256: inLocalFolder ? pinned : undefined,
  };
}

function wantsAlternative(name: ArtifactName, { glibc }: Platform, variable: VariableReader): boolean {
  if (name === 'calico') return (readText('calico_network_backend', variable) ?? 'vxlan') !== 'vxlan';
  if (name === 'gateway_api')
    return (
      readText('gateway_api_channel', variable) === 'experimental' ||
      parseBoolean(variable('gateway_api_experimental_channel') ?? false) === true
    );
  if (name !== 'containerd') return false;
  // The dynamic build is linked against glibc 2.35.
  const tooOld = !glibc || isOlder(glibc, '2.35');
  return tooOld || parseBoolean(variable('containerd_static_binary') ?? false) === true;
}

function siteOf({ site, variables }: Publication, variable: VariableReader): string {
  const folder = readText('tsprov_artifacts_dir', variable);
  if (folder !== undefined) return pathToFileURL(join(resolve(folder), new URL(site).host)).href;
  const mirror = variables.site && readLocation(variables.site, variable);
  return mirror ? mirror.replace(/\/+$/, '') : site;
}

function invalid(name: string, problem: string, fix: string): InputError {
  return new InputError(`${name} ${problem}`, { fix, code: 'variable-invalid' });
}

/** An empty string or null means unset. */
function readText(name: string, variable: VariableReader): string | undefined {
  const value = variable(name) ?? '';
  const text = value instanceof PyObject ? value.toText() : value;
  if (typeof text !== 'string') throw invalid(name, 'must be text', 'give one value, in quotes');
  return text.trim() || undefined;
}

function readVersion(name: string, variable: VariableReader): string | undefined {
  const text = readText(name, variable);
  if (text === undefined || /^v?\d+\.\d+\.\d+(-[\w.]+)?$/.test(text)) return text?.replace(/^v/, '');
  throw invalid(name, `is '${text}', which is not a full version`, 'give three numbers, such as 1.2.3');
}

function readChecksum(name: string, variable: VariableReader): string | undefined {
  const text = readText(name, variable)?.toLowerCase();
  if (text === undefined || /^(sha256:)?[0-9a-f]{64}$/.test(text)) return text?.slice(-64);
  throw invalid(name, 'is not a SHA-256 sum', 'give sha256: and the 64 digits that `sha256sum FILE` prints');
}

function readLocation(name: string, variable: VariableReader): string | undefined {
  const text = readText(name, variable);
  if (text?.startsWith('/')) return pathToFileURL(text).href;
  if (text === undefined || (/^(https?:\/\/|file:\/\/\/)/.test(text) && URL.canParse(text))) return text;
  throw invalid(name, 'is not a URL that can be fetched', 'start it with https://, http:// or file:///');
}
