import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { onHost, type Change } from '../hosts/change.js';
import { hostNamed, type ClusterHost, type WritableCluster, type WritableHost } from '../hosts/cluster.js';
import { proxyEnvironment } from '../spec/addresses/http-proxy.js';
import type { Artifact } from '../spec/versions/catalog.js';
import { fetchOnHost, isRemote } from './artifacts/host-fetch.js';
import { importImages, missingImages } from './artifacts/images.js';
import { displayUrl } from './artifacts/problems.js';
import { pushFile, sendEach, type WantedFile } from './artifacts/push.js';
import type { ArtifactFile } from './artifacts/store.js';
import type { ProgramArtifact, Supplies } from './supplies.js';

/** At this rate a worker's programs take over half an hour, which nearly any controller beats. */
const CRAWLING_BYTES_A_SECOND = 50_000;

async function blaming(hostName: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    const unnamed = error.findings.filter(({ hosts }) => hosts.length === 0);
    if (unnamed.length === 0) throw error;
    throw new FindingsError(
      unnamed.map((found) => ({ ...found, hosts: [hostName], message: `${hostName}: ${found.message}` })),
    );
  }
}

/** Whether the host has fetched and installed the files by itself. */
async function fetchesItself(
  cluster: WritableCluster,
  supplies: Supplies,
  host: WritableHost,
  artifact: Artifact,
  files: readonly (ArtifactFile & WantedFile)[],
): Promise<boolean> {
  const [url, where] = [new URL(artifact.url), host.settings.tsprov_download_on];
  if (where === 'controller' || supplies.bundle || !isRemote(url)) return false;
  const { failedServers } = supplies;
  if (failedServers.get(url.host)?.has(host.name)) return false;
  const sha256 = await supplies.store.sha256(artifact);
  const leastRate = where === 'host' ? undefined : CRAWLING_BYTES_A_SECOND;
  const options = { environment: proxyEnvironment(cluster, host), signal: cluster.signal, leastRate };
  const reason = await fetchOnHost(host.remote, { ...artifact, sha256 }, files, options);
  if (reason === undefined) return true;
  const problem = `${host.name} cannot fetch ${displayUrl(artifact.url)}: ${reason}`;
  if (where === 'host') {
    const fix = 'Mend that, or remove tsprov_download_on, so that the controller sends the file.';
    const source = host.source('tsprov_download_on');
    throw new FindingsError([finding({ code: 'transfer-failed', hosts: [host.name], message: problem, fix, source })]);
  }
  if (!failedServers.has(url.host))
    cluster.emit({ type: 'notice', message: `${problem}. The controller sends what a host cannot fetch` });
  failedServers.set(url.host, (failedServers.get(url.host) ?? new Set<string>()).add(host.name));
  return false;
}

export async function installPrograms(
  cluster: WritableCluster,
  supplies: Supplies,
  hostName: string,
  names: readonly ProgramArtifact[],
): Promise<void> {
  const host = hostNamed(cluster, hostName);
  const install = async (name: ProgramArtifact): Promise<void> => {
    const [artifact, files] = [supplies.artifact(name, host), await supplies.missingPrograms(name, host)];
    if (files.length === 0 || (await fetchesItself(cluster, supplies, host, artifact, files))) return;
    await sendEach(files, async (file) => {
      const packed = host.remote.isController ? undefined : await supplies.store.packed(artifact, file);
      await pushFile(host.remote, { ...file, packed }, file.destination, 0o755, cluster.emit, cluster.signal);
    });
  };
  await blaming(hostName, () => sendEach(names, install));
  for (const name of names) supplies.noteInstalled(name, host);
}

/** Leaves out another version of etcd, containerd or the kubelet: a host that rebooted would start that out of turn. */
export async function inspectPrograms(
  supplies: Supplies,
  host: ClusterHost,
  wanted: readonly ProgramArtifact[],
): Promise<Change> {
  const names = wanted.filter((name) => !supplies.isOtherVersion(name, host));
  const missing = await Promise.all(names.map((name) => supplies.missingPrograms(name, host)));
  return {
    steps: names
      .filter((_, index) => missing[index]!.length > 0)
      .map((name) => onHost(`install ${name} ${supplies.artifact(name, host).version}`, host.name)),
    files: missing.flat().map(({ destination }) => ({ host: host.name, path: destination })),
    apply: (cluster) => installPrograms(cluster, supplies, host.name, names),
  };
}

export async function inspectImages(supplies: Supplies, host: ClusterHost): Promise<Change> {
  const binDir = host.settings.bin_dir;
  const missing = await missingImages(host.remote, await supplies.imageArchives(host), binDir);
  return {
    steps: missing.length > 0 ? [onHost(`import ${missing.map(({ name }) => name).join(', ')}`, host.name)] : [],
    apply: (cluster) =>
      blaming(host.name, () =>
        importImages(hostNamed(cluster, host.name).remote, missing, host.settings, cluster.emit, cluster.signal),
      ),
  };
}
