import assert from 'node:assert/strict';
import { removedSettings } from '../../../src/cluster/checks/removals.js';
import { statedProxyFields } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { KUBESPRAY_FILES } from '../../../src/cluster/spec/adoption.js';
import { adoptedKubeletFiles } from '../../../src/cluster/components/kubelet/adopted.js';
import { keptFlags } from '../../../src/cluster/components/control-plane/adopted-pods.js';
import { hostSpec, plannedCluster, specFrom } from '../specs.js';

const PAUSE = '--pod-infra-container-image';

describe('what a release of Kubernetes has removed', () => {
  const gates = { SizeMemoryBackedVolumes: true, HonorPVReclaimPolicy: true, NodeSwap: true };
  const flag = '--feature-gates=SizeMemoryBackedVolumes=true,HonorPVReclaimPolicy=true,NodeSwap=true';
  const own = '--config=/etc/kubernetes/kubelet-config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf';
  const model = {
    ...Object.fromEntries(Object.keys(KUBESPRAY_FILES).map((name) => [name, ''])),
    kubelet: yamlText({ featureGates: gates }),
    kubeletFlags: `KUBELET_ARGS="${PAUSE}=p:1 ${PAUSE} p:2 ${own} ${flag} --hostname-override=a --node-ip=10.9.9.1"\n`,
    'kube-scheduler': yamlText({ spec: { containers: [{ image: 'i', command: ['kube-scheduler', flag] }] } }),
  };
  const cases: [version: string, keepsPause: boolean, kept: string[]][] = [
    ['1.34.3', true, Object.keys(gates)],
    ['1.35.0', false, ['HonorPVReclaimPolicy', 'NodeSwap']],
    ['1.36.4', false, ['NodeSwap']],
  ];
  for (const [version, keepsPause, kept] of cases)
    it(`is left out of an adopted cluster's files under ${version}`, () => {
      const adoption = { isOriginal: true, own: model, model, stated: new Set() };
      const cluster = plannedCluster([hostSpec('a', {}, { adoption })], { kube_version: version });
      const host = { ...cluster.hosts[0], survey: { addresses: [], nameservers: [] } };
      const written = adoptedKubeletFiles(cluster, host, adoption).map(({ content }) => content);
      assert.equal(written.length, keepsPause ? 0 : 2);
      const [fields = model.kubelet, words = model.kubeletFlags] = written;
      assert.equal(/pod-infra|p:\d/.test(words), keepsPause);
      const scheduler = keptFlags(cluster.settings, host, 'kube-scheduler')['feature-gates'];
      const proxy = JSON.stringify(statedProxyFields(cluster, { featureGates: gates }));
      for (const text of [fields, words, scheduler, proxy])
        assert.deepEqual(
          Object.keys(gates).filter((gate) => text.includes(gate)),
          kept,
          text,
        );
    });

  const stated: [variable: string, value: unknown, named: string, release: string][] = [
    ['kubelet_custom_flags', [`${PAUSE}=p`], PAUSE, '1.35'],
    ['kubelet_node_custom_flags', ['--feature-gates=NodeSwap=true,ComponentSLIs=true'], 'ComponentSLIs', '1.35'],
    ['kubelet_config_extra_args', { featureGates: { ComponentSLIs: true } }, 'ComponentSLIs', '1.35'],
    ['kube_feature_gates', ['CSIMigrationPortworx=true'], 'CSIMigrationPortworx', '1.36'],
    [
      'kube_kubeadm_apiserver_extra_args',
      { 'feature-gates': 'HonorPVReclaimPolicy=true' },
      'HonorPVReclaimPolicy',
      '1.36',
    ],
  ];
  for (const [variable, value, named, release] of stated)
    it(`is refused in ${variable}`, async () => {
      const findingsFor = async (version: string) => {
        const spec = await specFrom({ kube_version: '1.34.3', [variable]: value });
        return removedSettings({ ...spec, settings: { ...spec.settings, kube_version: version } });
      };
      assert.deepEqual(await findingsFor('1.34.3'), []);
      const [found, ...others] = await findingsFor(`${release}.0`);
      assert.deepEqual(
        [found.message, others],
        [`${variable} has ${named}, which Kubernetes ${release} has removed`, []],
      );
      assert.match(found.source, /all\.json:1/);
    });
});
