import { FindingsError } from '../../../core/errors.js';
import { finding, type PlainCode } from '../../../core/findings.js';
import type { Download } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';

/** Leaves out a password and a signed query. */
export function displayUrl(address: string): string {
  const url = new URL(address);
  url.username = url.password = url.search = '';
  return url.href;
}

export function artifactProblem(code: PlainCode, artifact: Download, problem: string, fix: string): FindingsError {
  const what = `${artifact.name} ${artifact.architecture ? artifact.version : artifact.fileName}`;
  return new FindingsError([finding({ code, message: `${what}: ${problem}`, fix })]);
}

export function unavailable(artifact: Download, problem: string, fix = sourceFix(artifact)): FindingsError {
  return artifactProblem('artifact-unavailable', artifact, problem, fix);
}

function sourceFix({ name, architecture }: Download): string {
  if (!architecture) return `check its URL in tsprov_${name}s, and this machine's network or https_proxy`;
  const { version, url } = RELEASES[name].variables;
  return `check ${version} and this machine's network or https_proxy, or name a copy with ${url} or tsprov_artifacts_dir`;
}

export function checksumFix({ name, architecture }: Download): string {
  const variable = architecture ? RELEASES[name].variables.checksum : `its checksum in tsprov_${name}s`;
  return `if you trust that file, set ${variable} to its SHA-256`;
}
