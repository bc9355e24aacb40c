import assert from 'node:assert/strict';
import { changedFixedSettings } from '../../../src/cluster/checks/fixed-settings.js';
import {
  clusterConfiguration,
  initConfiguration,
} from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { commonKubeletConfiguration } from '../../../src/cluster/components/kubelet/config.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { hostSpec, plannedCluster } from '../specs.js';

describe('settings that a running cluster is built on', () => {
  const running = plannedCluster([hostSpec('a')]);
  const config = yamlText(
    initConfiguration(running, running.hosts[0]!),
    clusterConfiguration(running, running.hosts[0]!),
  );
  const files = {
    kubeadm: config,
    kubelet: yamlText(commonKubeletConfiguration(running)),
    containerd: 'version = 2\nroot = "/var/lib/containerd"\n',
    cniFiles: '10-calico.conflist\n',
  };
  const cases = [
    [{}, []],
    [{ kube_apiserver_node_port_range: '1-2' }, []],
    [{ kube_network_plugin: 'cni' }, []],
    [{ kube_network_plugin: 'flannel' }, ['kube_network_plugin']],
    [{ kube_pods_subnet: '10.5.0.0/16', dns_domain: 'x' }, ['kube_pods_subnet', 'dns_domain']],
    [{ kube_service_addresses: '10.6.0.0/16' }, ['kube_service_addresses']],
    [{ kube_cert_dir: '/pki' }, ['kube_cert_dir']],
    [{ kube_apiserver_port: 8443 }, ['kube_apiserver_port']],
    [{ skydns_server: '10.233.0.10' }, ['skydns_server']],
    [{ containerd_storage_dir: '/data' }, ['containerd_storage_dir']],
  ] as const;
  for (const [settings, refused] of cases) {
    it(`with ${JSON.stringify(settings)}, ${refused.join(' and ') || 'none'} is refused`, () => {
      const found = changedFixedSettings(plannedCluster([hostSpec('a')], settings), hostSpec('a', settings), files);
      assert.deepEqual(
        found.map(({ message }) => message.split(' ')[0]),
        refused,
      );
    });
  }
});
