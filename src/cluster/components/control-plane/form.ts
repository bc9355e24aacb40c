// How a host's manifests are judged and written: as tsprov's own, or as those of an adopted cluster.
import type { Cluster, ClusterHost, WritableCluster, WritableHost } from '../../hosts/cluster.js';
import type { HostFile } from '../../hosts/write.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { manifestPath } from '../kubelet/static-pod-state.js';
import type { Component } from '../kubelet/static-pod.js';
import { whyReconfigured } from './pod-restarts.js';

export interface Installed {
  /** kubeadm's. */
  readonly configuration: string;
  /** What checking the manifests against their recorded sums has printed. */
  readonly record: string;
  readonly hasManifest: boolean;
}

export interface PodInputs {
  /** What the pod reads when it starts. */
  readonly files: readonly string[];
  readonly digest: string;
  readonly signerFile: string | undefined;
  readonly wantedConfig: string;
  readonly found: Installed;
}

export interface Form {
  readonly restartsForEtcdLeaf: boolean;
  /** The host's own content counts, and not the one that would be written. */
  keepsFile(settings: ClusterSettings, path: string): boolean;
  isNew(found: Installed): boolean;
  /** Even if no pod has to restart. */
  isOutdated(found: Installed, wantedConfig: string): boolean;
  whyRewritten(cluster: Cluster, host: ClusterHost, pod: Component, inputs: PodInputs): Promise<string | undefined>;
  phasesFor(pods: readonly Component[]): readonly string[];
  patches(cluster: Cluster, host: ClusterHost): HostFile[];
  prepareNewHost(cluster: WritableCluster, host: WritableHost): Promise<void>;
}

export const OWN_FORM: Form = {
  restartsForEtcdLeaf: true,
  keepsFile: () => false,
  isNew: ({ record }) => !record.includes('present'),
  isOutdated: ({ configuration, record }, wanted) => configuration !== wanted || !record.includes('intact'),
  whyRewritten(_cluster, _host, pod, { found, wantedConfig }) {
    const edit = found.record.includes(`${manifestPath(pod)}: FAILED`) ? `${manifestPath(pod)} changed` : undefined;
    return Promise.resolve(whyReconfigured(found.configuration, wantedConfig, pod) ?? edit);
  },
  phasesFor: () => ['all'],
  patches: () => [],
  prepareNewHost: () => Promise.resolve(),
};
