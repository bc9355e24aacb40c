// The components that live in the cluster's own data, where only the API or a snapshot can tell their versions.
import type { KubeClient } from '../../kube-api/client.js';
import { ADD_ON_NAMES, ADD_ONS } from '../../spec/add-ons/index.js';
import type { KubeObject, Workload } from '../../spec/objects/types.js';
import type { Versions, VersionVariable } from '../../spec/versions/table.js';
import { known, tagOf, versionOfTag } from '../../spec/versions/tags.js';

type Place = readonly [kind: 'daemonsets' | 'deployments', namespace: string, name: string];

/** Each has the version of its first container's image. */
export const WORKLOADS: ReadonlyMap<VersionVariable, Place> = new Map<VersionVariable, Place>([
  ['calico_version', ['daemonsets', 'kube-system', 'calico-node']],
  ['flannel_version', ['daemonsets', 'kube-flannel', 'kube-flannel-ds']],
  ['cilium_version', ['daemonsets', 'kube-system', 'cilium']],
  ['coredns_version', ['deployments', 'kube-system', 'coredns']],
  ['nodelocaldns_version', ['daemonsets', 'kube-system', 'nodelocaldns']],
  ...ADD_ON_NAMES.filter((name) => ADD_ONS[name].deployment).map((name): [VersionVariable, Place] => [
    `${name}_version`,
    ['deployments', ADD_ONS[name].namespace, ADD_ONS[name].deployment],
  ]),
]);

const GATEWAY_DEFINITION =
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gatewayclasses.gateway.networking.k8s.io';

async function readGatewayVersion(api: KubeClient): Promise<readonly [VersionVariable, string | undefined]> {
  const { annotations } = (await api.get<KubeObject>(GATEWAY_DEFINITION))?.metadata ?? {};
  return ['gateway_api_version', versionOfTag(annotations?.['gateway.networking.k8s.io/bundle-version'])];
}

export async function readWorkloadVersions(api: KubeClient): Promise<Versions> {
  const entries = Array.from(WORKLOADS, async ([variable, [kind, namespace, name]]) => {
    const workload = await api.get<Workload>(`/apis/apps/v1/namespaces/${namespace}/${kind}/${name}`);
    return [variable, versionOfTag(tagOf(workload?.spec.template.spec.containers[0]?.image ?? ''))] as const;
  });
  return known(Object.fromEntries(await Promise.all([...entries, readGatewayVersion(api)])));
}
