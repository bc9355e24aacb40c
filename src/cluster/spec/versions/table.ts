// All that changes with a publisher's release. A new one is a new entry at the head of its list. An add-on
// has its list in its own file.
import { byAddOn } from '../add-ons/index.js';
import type { Component } from './component.js';

/** By the variable that chooses the release. */
export const COMPONENTS = {
  kube_version: {
    label: 'Kubernetes',
    releases: [
      {
        version: '1.36.4',
        ends: '2027-06-28',
        sums: {
          'amd64/kubeadm': '10d054585907f2c8bb823c84f6a66b3bd2a474c3d795475f04e9a44f78650fe6',
          'arm64/kubeadm': '6a849c07d3e1c708f5c40f1ac8be03a56124204dfc7e1931e4113634019c0dad',
          'amd64/kubelet': 'cf2562db46c48ab84cc3791540778ee7fb1a0a008529adbb434723dd02ed8b4b',
          'arm64/kubelet': 'fd53ea3fcbd077844f50a3c67e9b52f62972a563674956bab0c0f4fb7ea37d50',
          'amd64/kubectl': '8b8f088da2dab964f853b38464033b1be15ede2839eca751482357c45abdd05a',
          'arm64/kubectl': '0ecf44450ee6063bf19dd166a103ee6df4a9034455c2abce626e6eea657d73fb',
        },
      },
      {
        version: '1.35.8',
        ends: '2027-02-28',
        sums: {
          'amd64/kubeadm': '1bbc64a2be5b300880ae9330c6bba592ec2a2b8ecb79c527b0c7cc0f44070e5e',
          'arm64/kubeadm': '8956730f3ae46ebdb95e95845542f71d844f74affd69c14634a58d1fe3510d86',
          'amd64/kubelet': '6971b9f95e54dbed67a2271abe6e78f8cc2894494649f3cf39e4b25a82dca923',
          'arm64/kubelet': '7744f84c49df6dff7d0a0471f9acef31568c02459659de83aa279cf3a04b1714',
          'amd64/kubectl': '874d5e72dbb819f43cff16bcd1e4f8bac5b7f2361fe1e55049b0a6c676fb0cbf',
          'arm64/kubectl': 'cc749967b62f4422260bc9c0aa7a7c55f45175ae38cb8d95767b5d2b7e04c1fd',
        },
      },
      {
        version: '1.34.11',
        ends: '2026-10-27',
        sums: {
          'amd64/kubeadm': 'bd3cbe40aff6c7b3b939243ebd80dbd7da207c0e594cfdd434295bf553ea7351',
          'arm64/kubeadm': '1365b20b698151f432eb8f5a8ca53f0200e85af32392d31f40ffa901a73b694c',
          'amd64/kubelet': '4777a226b2ba3c1d656254bcf3f7ad471bf210042f361094216e51ab4fa9b4b6',
          'arm64/kubelet': 'f12879879481e9af46317c2c82a6dba7d59df78ed095e44e0399643df1c4c8ba',
          'amd64/kubectl': '8efbb9435132a190920eb65a47a8c1ecf755ad85ab57a600c9bedbab460bb7a8',
          'arm64/kubectl': '5b045a4712674c88a56fd98eef4285689738b7fbe8735e1b9ee3509521af5cb4',
        },
      },
      {
        version: '1.34.3',
        sums: {
          'amd64/kubeadm': 'f9ce265434d306e59d800b26f3049b8430ba71f815947f4bacdcdc33359417fb',
          'arm64/kubeadm': '697cf3aa54f1a5740b883a3b18a5d051b4032fd68ba89af626781a43ec9bccc3',
          'amd64/kubelet': '0e759f40bbc717c05227ae3994b77786f58f59ffa0137a34958c6b26fa5bcbbd',
          'arm64/kubelet': '765b740e3ad9c590852652a2623424ec60e2dddce2c6280d7f042f56c8c98619',
          'amd64/kubectl': 'ab60ca5f0fd60c1eb81b52909e67060e3ba0bd27e55a8ac147cbc2172ff14212',
          'arm64/kubectl': '46913a7aa0327f6cc2e1cc2775d53c4a2af5e52f7fd8dacbfbfd098e757f19e9',
        },
      },
      { version: '1.33.13', ends: '2026-06-28' },
      { version: '1.32.13', ends: '2026-02-28' },
      { version: '1.31.14', ends: '2025-11-11' },
      { version: '1.30.14', ends: '2025-07-15' },
      { version: '1.29.15', ends: '2025-02-28' },
      { version: '1.28.15', ends: '2024-10-28' },
    ],
  },
  etcd_version: {
    label: 'etcd',
    releases: [
      {
        version: '3.6.14',
        defaultFrom: '1.34',
        sums: {
          'etcd-v3.6.14-linux-amd64.tar.gz': 'ffe840ff9295808e88cce2794a18a5ac87f12a5203c8314d0bf6aa119b41bac5',
          'etcd-v3.6.14-linux-arm64.tar.gz': 'fa1b80565ee6fc2df1ae6f57a508b221f3ecc7d591c317c581cd8281b0842b3e',
        },
      },
      {
        version: '3.5.33',
        ends: '2027-07-08',
        sums: {
          'etcd-v3.5.33-linux-amd64.tar.gz': '5025b5b24d81a9616b6e284ccd439b9a3df055ef8fdcdc142af3ec8f6a3b3c95',
          'etcd-v3.5.33-linux-arm64.tar.gz': '0764c5c0acef155f4bfa0487791cc5776adef66315bf16ec0653883bfd463a90',
        },
      },
      {
        version: '3.5.26',
        sums: {
          'etcd-v3.5.26-linux-amd64.tar.gz': '0a682a91201dc8351d507210bc30b021a11e254eab806f03224b51e8fad29abb',
          'etcd-v3.5.26-linux-arm64.tar.gz': '93ac1667df0e178ea6d152476ce4088df4075604fe4bc7f85f4719e863cd030b',
        },
      },
      { version: '3.4.45', ends: '2026-06-01' },
    ],
  },
  containerd_version: {
    label: 'containerd',
    releases: [
      {
        version: '2.3.4',
        ends: '2028-04-30',
        sums: {
          'containerd-2.3.4-linux-amd64.tar.gz': '9d68969855fbf676cdb8ed758e420fb048d61f984f61de3e53eddfebe484d168',
          'containerd-2.3.4-linux-arm64.tar.gz': 'a985fbb7e18fc0362d31a055338f5d7b0e087a3e27f14c70d1c5965399a29f95',
          'containerd-static-2.3.4-linux-amd64.tar.gz':
            '1d0eccd52471ab75e8d4645b538f73dc635f905cd2be776366eb1036a0089595',
          'containerd-static-2.3.4-linux-arm64.tar.gz':
            'ad21f456a69bca9c183a8bde892a7576d5d09ae88b3e376a47bde4a886037ab3',
        },
      },
      {
        version: '2.2.1',
        ends: '2026-11-06',
        sums: {
          'containerd-2.2.1-linux-amd64.tar.gz': 'f5d8e90ecb6c1c7e33ecddf8cc268a93b9e5b54e0e850320d765511d76624f41',
          'containerd-2.2.1-linux-arm64.tar.gz': 'dac15a0d412a24be8bfe6a40cec8f51829062725169f1e72ac7d120a891ef5b6',
          'containerd-static-2.2.1-linux-amd64.tar.gz':
            'af3e82bac6abed58d45956c653244aa2be583359a9753614278ef652012f2883',
          'containerd-static-2.2.1-linux-arm64.tar.gz':
            '6b3b011ee388638eace05ac3be0eb32dfb4a43086695c29d06e997febd336f2e',
        },
      },
      { version: '2.1.9', ends: '2026-07-03' },
      { version: '2.0.11', ends: '2027-03-31' },
      { version: '1.7.34', ends: '2026-09-30' },
    ],
  },
  runc_version: {
    label: 'runc',
    releases: [
      {
        version: '1.4.3',
        sums: {
          'runc.amd64': 'f6ae8efc0fa40079e1475e97cbe9d1bd3f106a28d6af78a11d9f1bd565515e60',
          'runc.arm64': '633301e2e32f8a5ad54031aab4901eb00308bec677dd15faa2751e8f9dab5ca4',
        },
      },
      {
        version: '1.3.4',
        sums: {
          'runc.amd64': '5966ca40b6187b30e33bfc299c5f1fe72e8c1aa01cf3fefdadf391668f47f103',
          'runc.arm64': 'd6dcab36d1b6af1b72c7f0662e5fcf446a291271ba6006532b95c4144e19d428',
        },
      },
    ],
  },
  cni_version: {
    label: 'the CNI plugins',
    releases: [
      {
        version: '1.9.1',
        sums: {
          'cni-plugins-linux-amd64-v1.9.1.tgz': 'b98f74a0f8522f0a83867178729c1aa70f2158f90c45a2ca8fa791db1c76b303',
          'cni-plugins-linux-arm64-v1.9.1.tgz': '56171987d3947707c3563db2f4001bccaf50fd63468611b9f3cbecb1375ee7ec',
        },
      },
      {
        version: '1.8.0',
        sums: {
          'cni-plugins-linux-amd64-v1.8.0.tgz': 'ab3bda535f9d90766cccc90d3dddb5482003dd744d7f22bcf98186bf8eea8be6',
          'cni-plugins-linux-arm64-v1.8.0.tgz': '57ce466fc3b79db1f19b8f4c63e07a1112306efa53c94fe810a2150dd9e07ddb',
        },
      },
    ],
  },
  crictl_version: {
    label: 'crictl',
    releases: [
      {
        version: '1.30.0',
        sums: {
          'crictl-v1.30.0-linux-amd64.tar.gz': '3dd03954565808eaeb3a7ffc0e8cb7886a64a9aa94b2bfdfbdc6e2ed94842e49',
          'crictl-v1.30.0-linux-arm64.tar.gz': '3769043fc6018a9e1697fcb768bb89ecd429176bd71e849058916f79a46a07a8',
        },
      },
    ],
  },
  helm_version: {
    label: 'Helm',
    releases: [
      {
        version: '3.21.4',
        sums: {
          'helm-v3.21.4-linux-amd64.tar.gz': '61f88ab166748cb19604d7884cb100ae9ccb13804ddeb98e08af167eacbb6a14',
          'helm-v3.21.4-linux-arm64.tar.gz': 'b54c04b4e0b2540bbdc08c17a121dab70e9a2ed0de5705528fec68a5fd3b85a7',
        },
      },
      {
        version: '3.18.4',
        sums: {
          'helm-v3.18.4-linux-amd64.tar.gz': 'f8180838c23d7c7d797b208861fecb591d9ce1690d8704ed1e4cb8e2add966c1',
          'helm-v3.18.4-linux-arm64.tar.gz': 'c0a45e67eef0c7416a8a8c9e9d5d2d30d70e4f4d3f7bea5de28241fffa8f3b89',
        },
      },
    ],
  },
  calico_version: {
    label: 'Calico',
    releases: [
      {
        version: '3.32.1',
        defaultFrom: '1.34',
        testedUpTo: '1.36',
        sums: {
          'calico-vxlan.yaml': 'c2ab4f9a4ecde01d66e6f040d6745cd7f174d5ded573164c809ffb9f40a9d566',
          'calico.yaml': 'a1df919d9721cf667accdc3e72848911b0cb25cfab7d2478ad0c996302c95744',
        },
      },
      {
        version: '3.31.7',
        defaultFrom: '1.32',
        testedUpTo: '1.35',
        sums: {
          'calico-vxlan.yaml': '324475bc90d0fc6b432092b91a011190fdaed47823fcc936762ea58507c6a5a3',
          'calico.yaml': 'd6d8a489a4ed8e5b8efd8b339047b496ca657b55ee2e3618e791507b0a853e8d',
        },
      },
      {
        version: '3.30.6',
        ends: '2026-04-30',
        testedUpTo: '1.34',
        sums: {
          'calico-vxlan.yaml': '43e48209fa43b5a7bd1fd381bc87de85f28b197a6ebe188bd73159d9e4ee5163',
          'calico.yaml': 'e194d60ea738c4bf19e623523d6e63814a398af6a064e7495cbcb765340b759a',
        },
      },
      { version: '3.29.7', testedUpTo: '1.32' },
      { version: '3.28.5', testedUpTo: '1.30' },
      { version: '3.27.5', testedUpTo: '1.29' },
      { version: '3.26.5', testedUpTo: '1.28' },
      { version: '3.25.2', testedUpTo: '1.26' },
    ],
  },
  flannel_version: {
    label: 'Flannel',
    releases: [
      {
        version: '0.28.9',
        sums: { 'kube-flannel.yml': 'e875824be2f552b45711dbda91af81b17eb961d00025d914d9fef18fad8f09c0' },
      },
      {
        version: '0.27.3',
        sums: { 'kube-flannel.yml': '2797f01352f60d8ba3f176c80566a416cd2a67bca0730e088828638c0343c07a' },
      },
    ],
  },
  cilium_version: {
    label: 'Cilium',
    releases: [
      {
        version: '1.20.1',
        defaultFrom: '1.33',
        sums: { 'cilium-1.20.1.tgz': '06210eef7c23d15f7699c79e2fe3a1ec9c389024c5c5c006ea04022d322449a2' },
      },
      {
        version: '1.19.6',
        defaultFrom: '1.32',
        sums: { 'cilium-1.19.6.tgz': '21c43cf53841f9ab0375047d95aa4c64051ea52bbd2c679416e6408f5f1c9179' },
      },
      {
        version: '1.18.6',
        sums: { 'cilium-1.18.6.tgz': 'fb2af7f257395f5f9e5c2144febabf2b49b883f222345247ba107e36edb8794b' },
      },
      { version: '1.17.18', ends: '2026-07-29' },
    ],
  },
  coredns_version: { label: 'CoreDNS', releases: [{ version: '1.14.2' }, { version: '1.12.1' }] },
  nodelocaldns_version: { label: 'the DNS cache', releases: [{ version: '1.26.7' }, { version: '1.25.0' }] },
  kube_vip_version: { label: 'kube-vip', releases: [{ version: '1.2.3' }, { version: '1.0.3' }] },
  ...byAddOn('_version', ({ label, releases }): Component => ({ label, releases })),
  pod_infra_image_tag: {
    label: 'pause',
    releases: [{ version: '3.10.2', defaultFrom: '1.36' }, { version: '3.10.1' }],
  },
  nginx_image_tag: { label: 'nginx', releases: [{ version: '1.30.1-alpine' }, { version: '1.28.0-alpine' }] },
  haproxy_image_tag: { label: 'haproxy', releases: [{ version: '3.2.19-alpine' }, { version: '3.2.4-alpine' }] },
} as const satisfies Record<string, Component>;

export type VersionVariable = keyof typeof COMPONENTS;

export type Versions = Readonly<Partial<Record<VersionVariable, string>>>;

/** The first release whose kubelet reads its runtime's address from the configuration file. */
export const OLDEST_KUBERNETES = '1.27.0';

/** The first release with learners, as which members join. */
export const OLDEST_ETCD = '3.4.0';

/** By etcd's minor release: what every member has to run before it. */
export const LAST_STOPS_OF_ETCD: Readonly<Record<string, string>> = { '3.6': '3.5.32', '3.7': '3.6.11' };

/** From each Kubernetes release on, newest first: the oldest etcd that its kubeadm accepts. */
export const ETCD_FOR_KUBEADM: readonly (readonly [kubernetes: string, etcd: string])[] = [
  ['1.34.2', '3.5.24'],
  ['1.33.6', '3.5.21'],
  ['1.33.0', '3.5.11'],
  ['1.32.10', '3.5.24'],
  ['1.32.0', '3.5.11'],
  ['1.31.14', '3.5.24'],
  ['1.31.0', '3.5.11'],
  ['1.28.0', '3.4.13'],
];

/** The Kubernetes releases that change what a node needs. */
export const KUBERNETES_CHANGES = {
  refusesCgroupV1: '1.35',
  deprecatesIpvs: '1.35',
  needsContainerd2: '1.38',
} as const;

/** From this release on, Calico ignores AdminNetworkPolicy and BaselineAdminNetworkPolicy. */
export const CALICO_DROPS_ADMIN_POLICIES = '3.32';

/** By release: the kubelet's flags and the feature gates that it removed. All had lost their effect before they went. */
export const REMOVED_FROM_KUBERNETES: Readonly<Record<string, readonly string[]>> = {
  '1.35': [
    '--pod-infra-container-image',
    'ComponentSLIs',
    'SizeMemoryBackedVolumes',
    'StrictCostEnforcementForVAP',
    'StrictCostEnforcementForWebhooks',
    'UserNamespacesPodSecurityStandards',
  ],
  '1.36': [
    'CSIMigrationPortworx',
    'HonorPVReclaimPolicy',
    'InTreePluginPortworxUnregister',
    'StructuredAuthorizationConfiguration',
    'WatchFromStorageWithoutResourceVersion',
  ],
};
