import assert from 'node:assert/strict';
import type { ArtifactName } from '../../../src/cluster/spec/versions/catalog.js';
import { RELEASES } from '../../../src/cluster/spec/versions/releases.js';
import { inputError } from '../../support/scratch-files.js';
import { artifactWith } from './publisher.js';

const github = (repository: string, rest: string) => `https://github.com/${repository}/releases/download/${rest}`;
const sum = 'ab'.repeat(32);

describe('the artifact catalog', () => {
  const defaults: Record<ArtifactName, string> = {
    kubeadm: 'https://dl.k8s.io/release/v1.36.4/bin/linux/arm64/kubeadm',
    kubelet: 'https://dl.k8s.io/release/v1.36.4/bin/linux/arm64/kubelet',
    kubectl: 'https://dl.k8s.io/release/v1.36.4/bin/linux/arm64/kubectl',
    etcd: github('etcd-io/etcd', 'v3.6.14/etcd-v3.6.14-linux-arm64.tar.gz'),
    containerd: github('containerd/containerd', 'v2.3.4/containerd-2.3.4-linux-arm64.tar.gz'),
    runc: github('opencontainers/runc', 'v1.4.3/runc.arm64'),
    cni: github('containernetworking/plugins', 'v1.9.1/cni-plugins-linux-arm64-v1.9.1.tgz'),
    calico: 'https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/calico-vxlan.yaml',
    flannel: 'https://raw.githubusercontent.com/flannel-io/flannel/v0.28.9/Documentation/kube-flannel.yml',
    cilium: 'https://helm.cilium.io/cilium-1.20.1.tgz',
    crictl: github('kubernetes-sigs/cri-tools', 'v1.30.0/crictl-v1.30.0-linux-arm64.tar.gz'),
    helm: 'https://get.helm.sh/helm-v3.21.4-linux-arm64.tar.gz',
    metrics_server: github('kubernetes-sigs/metrics-server', 'v0.9.0/components.yaml'),
    cert_manager: github('cert-manager/cert-manager', 'v1.21.1/cert-manager.yaml'),
    metallb: 'https://raw.githubusercontent.com/metallb/metallb/v0.16.1/config/manifests/metallb-native.yaml',
    local_path_provisioner:
      'https://raw.githubusercontent.com/rancher/local-path-provisioner/v0.0.37/deploy/local-path-storage.yaml',
    argocd: 'https://raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/install.yaml',
    gateway_api: github('kubernetes-sigs/gateway-api', 'v1.6.1/standard-install.yaml'),
  };
  const unpinned = ['metrics_server', 'cert_manager'];
  for (const name of Object.keys(RELEASES) as ArtifactName[]) {
    it(`takes ${name} from its publisher${unpinned.includes(name) ? '' : ', pinned on every platform'}`, () => {
      assert.equal(artifactWith(name, {}, { architecture: 'arm64' }).url, defaults[name]);
      if (unpinned.includes(name)) return;
      for (const architecture of ['amd64', 'arm64'] as const) {
        for (const glibc of ['2.34', '2.39']) {
          assert.match(artifactWith(name, {}, { architecture, glibc }).sha256 ?? '', /^[0-9a-f]{64}$/);
        }
      }
    });
  }

  for (const [glibc, variables, isStatic] of [
    ['2.35', {}, false],
    ['2.34', {}, true],
    ['2.4', {}, true],
    [undefined, {}, true],
    ['2.39', { containerd_static_binary: 'yes' }, true],
  ] as const) {
    it(`takes the ${isStatic ? 'static' : 'dynamic'} containerd for glibc ${glibc}, ${JSON.stringify(variables)}`, () => {
      assert.equal(artifactWith('containerd', variables, { glibc }).url.includes('-static-'), isStatic);
    });
  }

  it("takes the Gateway API's experimental channel by either name", () => {
    for (const variables of [{ gateway_api_channel: 'experimental' }, { gateway_api_experimental_channel: true }])
      assert.equal(artifactWith('gateway_api', variables).fileName, 'experimental-install.yaml');
  });

  it("takes Calico's other manifest for BGP", () => {
    const { fileName, sha256 } = artifactWith('calico', { calico_network_backend: 'bird' });
    assert.equal(fileName, 'calico.yaml');
    assert.ok(sha256 && sha256 !== artifactWith('calico', {}).sha256);
  });

  it('reads a version with or without v, and has no sum for it', () => {
    const artifact = artifactWith('kubelet', { kube_version: 'v1.33.4' });
    assert.deepEqual(artifact, artifactWith('kubelet', { kube_version: '1.33.4' }));
    assert.equal(artifact.sha256, undefined);
    assert.equal(artifact.checksumUrl, 'https://dl.k8s.io/release/v1.33.4/bin/linux/amd64/kubelet.sha256');
  });

  it('takes an empty or null variable as unset', () => {
    assert.deepEqual(artifactWith('runc', { runc_version: '', runc_download_url: null }), artifactWith('runc', {}));
  });

  it('keeps the pinned sum behind a mirror or another URL, unless one is given', () => {
    const pinned = artifactWith('runc', {}).sha256;
    const mirrored = artifactWith('runc', { github_url: 'https://mirror.test/gh/' });
    assert.equal(mirrored.url, 'https://mirror.test/gh/opencontainers/runc/releases/download/v1.4.3/runc.amd64');
    assert.equal(mirrored.sha256, pinned);
    const moved = artifactWith('runc', { runc_download_url: '/srv/my runc', tsprov_artifacts_dir: '/srv/files' });
    assert.deepEqual([moved.url, moved.sha256], ['file:///srv/my%20runc', pinned]);
    assert.equal(artifactWith('runc', { runc_binary_checksum: `sha256:${sum.toUpperCase()}` }).sha256, sum);
  });

  for (const [variables, message] of [
    [{ etcd_version: 3.5 }, /etcd_version must be text/],
    [{ etcd_version: 'latest' }, /etcd_version is 'latest'/],
    [{ etcd_version: '3.5.1/../x' }, /not a full version/],
    [{ etcd_binary_checksum: 'md5:1234' }, /etcd_binary_checksum is not a SHA-256/],
    [{ etcd_download_url: 'ftp://mirror.test/etcd' }, /etcd_download_url is not a URL/],
    [{ github_url: 'mirror.test' }, /github_url is not a URL/],
  ] as const) {
    it(`refuses ${JSON.stringify(variables)}`, () => {
      assert.throws(() => artifactWith('etcd', variables), inputError('', message));
    });
  }
});
