import { finding, type Finding } from '../../core/findings.js';
import { podResolvers } from '../addresses/endpoints.js';
import type { LiveCheck } from '../checks/live.js';
import type { Cluster, ClusterHost } from '../cluster.js';
import { parseAssignments } from '../hosts/read.js';
import { withApi } from '../kubernetes/client.js';
import type { Workload } from '../kubernetes/objects.js';
import { yamlObject } from '../kubernetes/yaml.js';
import { etcdAuthorityPaths } from '../layout.js';
import { isInherited, isOlderThan, manages } from '../spec/spec.js';
import { INHERITED_FILES } from './inherited.js';

/** By Calico's minor release: the newest Kubernetes that its publisher tests it with. */
const CALICO_SUPPORT: Readonly<Record<string, number>> = {
  '3.25': 26,
  '3.26': 28,
  '3.27': 29,
  '3.28': 30,
  '3.29': 32,
  '3.30': 34,
  '3.31': 35,
};

/** What shows that the tool which set a host up was not kubespray, or ran what tsprov does not. */
export function strangeLayout({ inherited, kubeadmCertDir, survey: { installed } }: ClusterHost): string | undefined {
  if (!inherited) return 'tsprov built the other hosts';
  const { own } = inherited;
  const authority = etcdAuthorityPaths({ kubeadmCertDir }).certificate;
  if (installed.etcd && parseAssignments(own.etcd).get('ETCD_TRUSTED_CA_FILE') !== authority)
    return `its etcd does not trust ${authority}`;
  if (installed.etcd && !installed.etcdVersion) return 'its etcd runs in a container';
  if (!installed.kubelet) return undefined;
  const lacking = (['kubeletFlags', 'kubelet', 'containerd'] as const).find((name) => own[name] === '');
  return lacking && `it has no ${INHERITED_FILES[lacking]}`;
}

export function calicoWarning(image: string, kubeVersion: string, source: string | null): Finding[] {
  const release = /:v?(\d+\.\d+)/.exec(image)?.[1];
  if (release === undefined) return [];
  const isAncient = release.localeCompare(Object.keys(CALICO_SUPPORT)[0]!, 'en', { numeric: true }) < 0;
  const newest = CALICO_SUPPORT[release] ?? (isAncient ? 25 : Infinity);
  if (Number(kubeVersion.split('.')[1]) <= newest) return [];
  return [
    finding({
      code: 'network-plugin-outdated',
      severity: 'warning',
      message: `the running Calico ${release} supports Kubernetes up to 1.${newest}, and the upgrade is to ${kubeVersion}`,
      fix: 'Upgrade Calico first: tsprov leaves it as it is.',
      source,
    }),
  ];
}

async function outdatedCalico(cluster: Cluster): Promise<Finding[]> {
  const { settings } = cluster;
  const isUpgrade = cluster.controlPlanes.some(({ survey }) => {
    const running = survey.installed.apiServerVersion;
    return running !== undefined && running !== settings.kube_version && !isOlderThan(settings, running);
  });
  if (!isUpgrade || manages(cluster, 'calico')) return [];
  const named = '/apis/apps/v1/daemonsets?fieldSelector=metadata.name%3Dcalico-node';
  const [daemonSet] = await withApi(
    cluster,
    (api) => api.list<Workload>(named),
    () => [],
  );
  const image = daemonSet?.spec.template.spec.containers[0]?.image ?? '';
  return calicoWarning(image, settings.kube_version, cluster.source('kube_version'));
}

/** The other tool's DNS stays, so the kubelets must go on pointing at it. */
function movedResolver(cluster: Cluster): Finding[] {
  const { own, stated } = cluster.controlPlanes[0]!.inherited!;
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

export const inheritedCheck: LiveCheck = {
  name: 'inherited',
  async run({ cluster, withKubernetes }) {
    if (!withKubernetes || !isInherited(cluster) || cluster.controlPlanes.length === 0) return [];
    return [...movedResolver(cluster), ...(await outdatedCalico(cluster))];
  },
};
