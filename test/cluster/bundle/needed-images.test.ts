import assert from 'node:assert/strict';
import { join } from 'node:path';
import { neededImages } from '../../../src/cluster/components/images.js';
import { initConfiguration } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { imagesOf, withBundledImages } from '../../../src/cluster/kube-api/pod-images.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { addOnStandIns } from '../../support/add-on-manifests.js';
import { standIns } from '../../support/network-manifests.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { tarball } from '../artifacts/publisher.js';
import { hostSpec, plannedCluster } from '../specs.js';

describe('the images that a setting adds', () => {
  const image = (repository: string, more = {}) => ({ image: { repository, tag: 'v1', useDigest: true, ...more } });
  const values = {
    ...image('quay.io/cilium/cilium', { digest: 'sha256:a' }),
    operator: image('quay.io/cilium/operator', { genericDigest: 'sha256:b', suffix: '' }),
    envoy: { enabled: null, ...image('quay.io/cilium/envoy', { digest: 'sha256:c' }) },
  };
  const manifests = Object.entries({ ...standIns, ...addOnStandIns }).map(([name, make]) => [
    name,
    yamlText(...make()),
  ]);
  const folder = scratchFiles({
    ...Object.fromEntries(manifests),
    cilium: tarball({ 'cilium/values.yaml': yamlText(values) }),
  });
  const supplies = { artifact: (name) => name, store: { fetch: async (name) => join(folder, name) } };
  const needed = (settings) =>
    neededImages(plannedCluster([hostSpec('a')], { kube_network_plugin: 'bridge', ...settings }), supplies);
  const cases = [
    [{ kube_network_plugin: 'flannel' }, ['ghcr.io/flannel-io/flannel:v0']],
    [{ metallb_enabled: true, metallb_speaker_enabled: false }, ['quay.io/l/c:v0']],
    [{ enable_nodelocaldns: true, nodelocaldns_image_repo: 'r/cache' }, ['r/cache:1.26.7']],
    [{ kube_vip_enabled: true, kube_vip_image_repo: 'r/vip', kube_vip_version: '1.0.0' }, ['r/vip:v1.0.0']],
    [
      { kube_network_plugin: 'cilium', quay_image_repo: 'r' },
      ['r/cilium/cilium:v1@sha256:a', 'r/cilium/operator-generic:v1@sha256:b', 'r/cilium/envoy:v1@sha256:c'],
    ],
    [
      {
        kube_network_plugin: 'cilium',
        cilium_extra_values: { image: { useDigest: false }, envoy: { enabled: false } },
      },
      ['quay.io/cilium/cilium:v1', 'quay.io/cilium/operator-generic:v1@sha256:b'],
    ],
  ];
  for (const [settings, added] of cases) {
    it(JSON.stringify(settings), async () => {
      const usual = await needed({});
      assert.deepEqual(
        (await needed(settings)).filter((name) => !usual.includes(name)),
        added,
      );
    });
  }
});

describe('pulling with a bundle', () => {
  const offline = { tsprov_bundle: 'b.tar' };
  const cases = [
    ['a:1', 'Always', 'IfNotPresent'],
    ['a:latest', undefined, 'IfNotPresent'],
    ['r:5000/a', undefined, 'IfNotPresent'],
    ['a:1', undefined, undefined],
    ['a:latest', 'Never', 'Never'],
  ];
  for (const [image, imagePullPolicy, expected] of cases) {
    it(`${image} with the policy ${imagePullPolicy} gets ${expected}`, () => {
      const container = { image, imagePullPolicy };
      const job = { spec: { jobTemplate: { spec: { template: { spec: { initContainers: [container] } } } } } };
      withBundledImages({}, [job]);
      assert.equal(container.imagePullPolicy, imagePullPolicy);
      withBundledImages(offline, [job]);
      assert.equal(container.imagePullPolicy, expected);
    });
  }

  it("reaches the local-path provisioner's helper", () => {
    const objects = [{ data: { 'helperPod.yaml': 'spec:\n  containers:\n  - image: busybox\n' } }];
    assert.match(withBundledImages(offline, objects)[0].data['helperPod.yaml'], /imagePullPolicy: IfNotPresent/);
    assert.deepEqual(imagesOf(objects), ['busybox']);
  });

  it('keeps kubeadm from pulling', () => {
    const policies = [{}, offline].map((settings) => {
      const cluster = plannedCluster([hostSpec('a')], settings);
      return initConfiguration(cluster, cluster.hosts[0]).nodeRegistration.imagePullPolicy;
    });
    assert.deepEqual(policies, [undefined, 'Never']);
  });
});
