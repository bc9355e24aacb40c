// What the API servers do about encryption, as their hosts show it.
import { nonEmptyLines, readSections } from '../../../../transport/probe.js';
import { textOf } from '../../../../transport/question.js';
import type { Cluster, ClusterHost } from '../../../hosts/cluster.js';
import { awaitsAdoption } from '../../../hosts/survey.js';
import { withApi } from '../../../kube-api/client.js';
import type { PodObject } from '../../../spec/objects/types.js';
import { commandLinesOf, manifestPath } from '../../kubelet/static-pod-state.js';
import { parseStaticPod } from '../../kubelet/static-pod.js';
import { encryptionFile } from '../options.js';
import type { Server } from './stages.js';

const FLAG = 'encryption-provider-config';
const API_PODS = '/api/v1/namespaces/kube-system/pods?labelSelector=component%3Dkube-apiserver';
const API_ENDPOINTS = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes';

export interface ObservedServer extends Server {
  readonly etcdPrefix: string | undefined;
}

/** The inventory gives the flag itself, as for a KMS. */
export function isUsersOwn({ settings }: Cluster): boolean {
  const stated = settings.kube_kubeadm_apiserver_extra_args[FLAG];
  return stated !== undefined && !(settings.kube_encrypt_secret_data && stated === encryptionFile(settings));
}

function hadKey({ settings }: Cluster, { survey }: ClusterHost): boolean {
  return survey.installed.encryptionFile === encryptionFile(settings);
}

/** Encryption is turned off, but an API server still had the key when the run began. */
export function isDecrypting(cluster: Cluster): boolean {
  const isOff = !cluster.settings.kube_encrypt_secret_data && !isUsersOwn(cluster);
  return isOff && cluster.controlPlanes.some((host) => hadKey(cluster, host));
}

/** Until everything is decrypted, those that have the key keep it, and one that joins gets it. */
export function keepsKey(cluster: Cluster, host: ClusterHost): boolean {
  return isDecrypting(cluster) && (hadKey(cluster, host) || !host.survey.installed.apiServer);
}

async function observeServer(cluster: Cluster, host: ClusterHost): Promise<ObservedServer> {
  const path = encryptionFile(cluster.settings);
  const { key, manifest, processes } = await readSections(host.remote, {
    key: textOf(path),
    manifest: textOf(manifestPath('kube-apiserver')),
    processes: commandLinesOf('kube-apiserver'),
  });
  const flags = parseStaticPod(manifest)?.flags;
  const running = nonEmptyLines(processes);
  const isLoaded = running.length > 0 && running.every((line) => line.includes(`\0--${FLAG}=${path}\0`));
  const withoutKey = manifest !== '' || running.length > 0 ? 'plain' : 'absent';
  return {
    name: host.name,
    text: key || undefined,
    state: flags?.get(FLAG)?.at(-1) !== path ? withoutKey : isLoaded ? 'loaded' : 'loading',
    isHeld: host.isHeld,
    awaitsAdoption: awaitsAdoption(host),
    etcdPrefix: flags?.get('etcd-prefix')?.at(-1),
  };
}

export function observeServers(cluster: Cluster): Promise<ObservedServer[]> {
  return Promise.all(cluster.controlPlanes.map((host) => observeServer(cluster, host)));
}

/**
 * The API servers that the inventory does not list. One that is down still has its pod, and one whose node was deleted
 * its endpoint. Undefined if no API server answers.
 */
export function unlistedServers(cluster: Cluster): Promise<string[] | undefined> {
  const listed = new Set([
    ...cluster.controlPlanes.flatMap(({ nodeName, addresses, survey, settings }) => [
      nodeName,
      settings.kube_kubeadm_apiserver_extra_args['advertise-address'],
      addresses.apiServer.value,
      ...survey.addresses.map(({ address }) => address),
    ]),
  ]);
  return withApi<string[] | undefined>(
    cluster,
    async (api) => {
      const [pods, slice] = await Promise.all([
        api.list<PodObject>(API_PODS),
        api.get<{ endpoints: { addresses: string[] }[] | null }>(API_ENDPOINTS),
      ]);
      const nodes = pods.flatMap(({ spec }) => spec.nodeName ?? []);
      const addresses = slice?.endpoints?.flatMap((endpoint) => endpoint.addresses) ?? [];
      return [...nodes, ...addresses].filter((name) => !listed.has(name));
    },
    () => undefined,
  );
}
