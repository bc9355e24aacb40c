import { FindingsError } from '../../core/errors.js';
import { onHost, type Change } from '../hosts/change.js';
import { hostNamed, type ClusterHost, type WritableCluster } from '../hosts/cluster.js';
import { importImages, missingImages } from './artifacts/images.js';
import { pushFile, sendEach } from './artifacts/push.js';
import type { ProgramArtifact, Supplies } from './supplies.js';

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

export async function installPrograms(
  cluster: WritableCluster,
  supplies: Supplies,
  hostName: string,
  names: readonly ProgramArtifact[],
): Promise<void> {
  const host = hostNamed(cluster, hostName);
  const missing = await Promise.all(names.map((name) => supplies.missingPrograms(name, host)));
  await blaming(hostName, () =>
    sendEach(missing.flat(), (file) =>
      pushFile(host.remote, file, file.destination, 0o755, cluster.emit, cluster.signal),
    ),
  );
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
