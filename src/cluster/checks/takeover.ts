import { finding, type Finding } from '../../core/findings.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { parseAssignments } from '../hosts/read.js';
import { podResolvers } from '../spec/addresses/endpoints.js';
import { KUBESPRAY_FILES } from '../spec/adoption.js';
import { etcdAuthorityPaths } from '../spec/layout.js';
import { yamlObject } from '../spec/objects/yaml.js';
import { isAdopted } from '../spec/spec.js';
import type { LiveCheck } from './live.js';

/** What shows that the tool which set a host up was not kubespray, or ran what tsprov does not. */
export function unsupportedLayout({
  adoption,
  kubeadmCertDir,
  etcdCertDir,
  survey: { installed, versions },
}: ClusterHost): string | undefined {
  if (!adoption) return 'tsprov built the other hosts';
  const { own } = adoption;
  const authority = etcdAuthorityPaths({ kubeadmCertDir, etcdCertDir }).certificate;
  if (installed.etcd && parseAssignments(own.etcd).get('ETCD_TRUSTED_CA_FILE') !== authority)
    return `its etcd does not trust ${authority}`;
  if (installed.etcd && !versions.etcd_version) return 'its etcd runs in a container';
  if (!installed.kubelet) return undefined;
  const lacking = (['kubeletFlags', 'kubelet', 'containerd'] as const).find((name) => own[name] === '');
  return lacking && `it has no ${KUBESPRAY_FILES[lacking]}`;
}

/** The other tool's DNS stays, so the kubelets must go on pointing at it. */
function movedResolver(cluster: Cluster): Finding[] {
  const { own, stated } = cluster.controlPlanes[0]!.adoption!;
  const variable = ['enable_nodelocaldns', 'nodelocaldns_ip', 'manual_dns_server'].find((name) => stated.has(name));
  const [running, wanted] = [
    yamlObject<{ clusterDNS: string[] }>(own.kubelet).clusterDNS?.[0],
    podResolvers(cluster)[0],
  ];
  const isOverridden = 'clusterDNS' in cluster.controlPlanes[0]!.settings.kubelet_config_extra_args;
  if (!variable || !running || running === wanted || isOverridden) return [];
  return [
    finding({
      code: 'setting-fixed',
      message: `${variable} would move the pods' resolver from ${running} to ${wanted ?? 'none'}, but tsprov leaves kubespray's DNS as it is`,
      fix: `Set ${variable} back, or change the DNS with kubespray first.`,
      source: cluster.source(variable),
    }),
  ];
}

export const adoptedCheck: LiveCheck = {
  name: 'takeover',
  run({ cluster, withKubernetes }) {
    if (!withKubernetes || !isAdopted(cluster) || cluster.controlPlanes.length === 0) return [];
    return movedResolver(cluster);
  },
};
