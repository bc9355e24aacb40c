import { FindingsError } from '../../../core/errors.js';
import { finding, type PlainCode } from '../../../core/findings.js';
import type { Artifact } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';

/** Leaves out a password and a signed query. */
export function displayUrl(address: string): string {
  const url = new URL(address);
  url.username = url.password = url.search = '';
  return url.href;
}

export function artifactProblem(code: PlainCode, artifact: Artifact, problem: string, fix: string): FindingsError {
  return new FindingsError([finding({ code, message: `${artifact.name} ${artifact.version}: ${problem}`, fix })]);
}

export function unavailable(artifact: Artifact, problem: string, fix = sourceFix(artifact)): FindingsError {
  return artifactProblem('artifact-unavailable', artifact, problem, fix);
}

function sourceFix({ name }: Artifact): string {
  const { version, url } = RELEASES[name].variables;
  return `check ${version} and this machine's network or https_proxy, or name a copy with ${url} or tsprov_artifacts_dir`;
}

export function checksumFix({ name }: Artifact): string {
  return `if you trust that file, set ${RELEASES[name].variables.checksum} to its SHA-256`;
}
