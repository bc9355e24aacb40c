// What a host's services were told, whoever wrote it. A diagnosis goes by this, and not by what tsprov would write.
import { readSections } from '../../transport/probe.js';
import { textOf } from '../../transport/question.js';
import type { Environment } from '../components/etcd/environment.js';
import { podSettings } from '../components/etcd/pod-manifest.js';
import { manifestPath } from '../components/kubelet/static-pod-state.js';
import { parseStaticPod } from '../components/kubelet/static-pod.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { parseAssignments } from '../hosts/read.js';
import { ETCD_ENV_FILE, ETCD_MANIFEST } from '../spec/layout.js';

/** Of each question to a service. They are asked side by side, so a diagnosis takes little longer than one. */
export const PROBE_TIMEOUT_MS = 3000;

export interface InstalledEtcd {
  /** Where the settings are: the service's file, or the static pod of kubeadm. */
  readonly file: typeof ETCD_ENV_FILE | typeof ETCD_MANIFEST;
  /** A pod's flags are given under the names of their environment variables. */
  readonly settings: Environment;
}

export interface Installation {
  readonly etcd: InstalledEtcd | undefined;
  /** The API server's flags, without their dashes. */
  readonly apiServer: ReadonlyMap<string, string> | undefined;
}

/** By host name; a host with neither service is left out. */
export type Installations = ReadonlyMap<string, Installation>;

export async function readInstallations({ hosts }: Cluster): Promise<Installations> {
  const serving = hosts.filter(({ isEtcd, isControlPlane }) => isEtcd || isControlPlane);
  return new Map(await Promise.all(serving.map(async (host) => [host.name, await readInstallation(host)] as const)));
}

async function readInstallation({ remote, isEtcd, isControlPlane }: ClusterHost): Promise<Installation> {
  const output = await readSections(remote, {
    environment: textOf(ETCD_ENV_FILE),
    etcdPod: textOf(ETCD_MANIFEST),
    apiServer: textOf(manifestPath('kube-apiserver')),
  });
  return {
    etcd: isEtcd ? installedEtcd(output.environment, output.etcdPod) : undefined,
    apiServer: isControlPlane && output.apiServer ? podFlags(output.apiServer) : undefined,
  };
}

export function installedEtcd(environment: string, manifest: string): InstalledEtcd | undefined {
  if (!manifest) return environment ? { file: ETCD_ENV_FILE, settings: parseAssignments(environment) } : undefined;
  return { file: ETCD_MANIFEST, settings: podSettings(manifest) ?? new Map() };
}

function podFlags(manifest: string): Map<string, string> {
  return new Map(Array.from(parseStaticPod(manifest)?.flags ?? [], ([name, values]) => [name, values.at(-1)!]));
}
