import assert from 'node:assert/strict';
import {
  clusterConfiguration,
  initConfiguration,
} from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { whyReconfigured } from '../../../src/cluster/components/control-plane/pod-restarts.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import type { ClusterSettings } from '../../../src/cluster/spec/variables.js';
import { hostSpec, plannedCluster } from '../specs.js';
import { COMPONENTS } from '../../../src/cluster/components/kubelet/static-pod.js';

function configuration(settings: Partial<ClusterSettings>, digest?: string) {
  const inputs = Object.fromEntries(COMPONENTS.map((pod) => [pod, digest]));
  const cluster = plannedCluster([hostSpec('node1')], settings);
  return yamlText(
    initConfiguration(cluster, cluster.hosts[0]!),
    clusterConfiguration(cluster, cluster.hosts[0]!, { inputs }),
  );
}

const CASES: readonly [Partial<ClusterSettings>, string][] = [
  [{ supplementary_addresses_in_ssl_keys: ['api.test'] }, ''],
  [{ kube_kubeadm_scheduler_extra_args: { v: '2' } }, 'kube-scheduler'],
  [{ kube_apiserver_port: 7443 }, 'kube-apiserver'],
  [{ kube_pods_subnet: '10.200.0.0/16' }, 'kube-controller-manager'],
  [{ kube_version: '1.34.99' }, 'kube-apiserver kube-controller-manager kube-scheduler'],
];

describe("the pods that a change of kubeadm's configuration restarts", () => {
  for (const [settings, expected] of CASES) {
    it(`are "${expected}" for ${Object.keys(settings).join()}`, () => {
      const pods = COMPONENTS.filter((pod) => whyReconfigured(configuration({}), configuration(settings), pod));
      assert.equal(pods.join(' '), expected);
    });
  }

  for (const kube_version of ['1.30.9', '1.34.3'])
    it(`are told the flag that changed, or else the files, in ${kube_version}`, () => {
      const why = (settings: Partial<ClusterSettings>) =>
        whyReconfigured(
          configuration({ kube_version }, 'one'),
          configuration({ kube_version, ...settings }, 'other'),
          'kube-scheduler',
        );
      assert.deepEqual(
        [why({ kube_kubeadm_scheduler_extra_args: { v: '2' } }), why({})],
        ['--v changed', 'its certificates or files changed'],
      );
    });
});
