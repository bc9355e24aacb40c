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

/** The Gateway API has no pods, and notes its release in each definition. */
const GATEWAY_DEFINITION =
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gatewayclasses.gateway.networking.k8s.io';

export async function readWorkloads(api: KubeClient): Promise<Map<VersionVariable, KubeObject | undefined>> {
  const paths = Array.from(
    WORKLOADS,
    ([variable, [kind, namespace, name]]) =>
      [variable, `/apis/apps/v1/namespaces/${namespace}/${kind}/${name}`] as const,
  );
  const entries = [...paths, ['gateway_api_version', GATEWAY_DEFINITION] as const].map(
    async ([variable, path]) => [variable, await api.get<KubeObject>(path)] as const,
  );
  return new Map(await Promise.all(entries));
}

function tagIn(variable: VersionVariable, object: KubeObject | undefined): string | undefined {
  if (variable === 'gateway_api_version')
    return object?.metadata.annotations?.['gateway.networking.k8s.io/bundle-version'];
  return tagOf((object as Workload | undefined)?.spec.template.spec.containers[0]?.image ?? '');
}

export function versionsOf(workloads: ReadonlyMap<VersionVariable, KubeObject | undefined>): Versions {
  const entries = Array.from(workloads, ([variable, object]) => [variable, versionOfTag(tagIn(variable, object))]);
  return known(Object.fromEntries(entries) as Versions);
}

export async function readWorkloadVersions(api: KubeClient): Promise<Versions> {
  return versionsOf(await readWorkloads(api));
}
