/** SHA-256 of the default versions, by their path on the publisher's site. */
export const PINNED_SUMS: Readonly<Record<string, string>> = {
  'release/v1.34.3/bin/linux/amd64/kubeadm': 'f9ce265434d306e59d800b26f3049b8430ba71f815947f4bacdcdc33359417fb',
  'release/v1.34.3/bin/linux/arm64/kubeadm': '697cf3aa54f1a5740b883a3b18a5d051b4032fd68ba89af626781a43ec9bccc3',
  'release/v1.34.3/bin/linux/amd64/kubelet': '0e759f40bbc717c05227ae3994b77786f58f59ffa0137a34958c6b26fa5bcbbd',
  'release/v1.34.3/bin/linux/arm64/kubelet': '765b740e3ad9c590852652a2623424ec60e2dddce2c6280d7f042f56c8c98619',
  'release/v1.34.3/bin/linux/amd64/kubectl': 'ab60ca5f0fd60c1eb81b52909e67060e3ba0bd27e55a8ac147cbc2172ff14212',
  'release/v1.34.3/bin/linux/arm64/kubectl': '46913a7aa0327f6cc2e1cc2775d53c4a2af5e52f7fd8dacbfbfd098e757f19e9',
  'etcd-io/etcd/releases/download/v3.5.26/etcd-v3.5.26-linux-amd64.tar.gz':
    '0a682a91201dc8351d507210bc30b021a11e254eab806f03224b51e8fad29abb',
  'etcd-io/etcd/releases/download/v3.5.26/etcd-v3.5.26-linux-arm64.tar.gz':
    '93ac1667df0e178ea6d152476ce4088df4075604fe4bc7f85f4719e863cd030b',
  'containerd/containerd/releases/download/v2.2.1/containerd-2.2.1-linux-amd64.tar.gz':
    'f5d8e90ecb6c1c7e33ecddf8cc268a93b9e5b54e0e850320d765511d76624f41',
  'containerd/containerd/releases/download/v2.2.1/containerd-2.2.1-linux-arm64.tar.gz':
    'dac15a0d412a24be8bfe6a40cec8f51829062725169f1e72ac7d120a891ef5b6',
  'containerd/containerd/releases/download/v2.2.1/containerd-static-2.2.1-linux-amd64.tar.gz':
    'af3e82bac6abed58d45956c653244aa2be583359a9753614278ef652012f2883',
  'containerd/containerd/releases/download/v2.2.1/containerd-static-2.2.1-linux-arm64.tar.gz':
    '6b3b011ee388638eace05ac3be0eb32dfb4a43086695c29d06e997febd336f2e',
  'opencontainers/runc/releases/download/v1.3.4/runc.amd64':
    '5966ca40b6187b30e33bfc299c5f1fe72e8c1aa01cf3fefdadf391668f47f103',
  'opencontainers/runc/releases/download/v1.3.4/runc.arm64':
    'd6dcab36d1b6af1b72c7f0662e5fcf446a291271ba6006532b95c4144e19d428',
  'containernetworking/plugins/releases/download/v1.8.0/cni-plugins-linux-amd64-v1.8.0.tgz':
    'ab3bda535f9d90766cccc90d3dddb5482003dd744d7f22bcf98186bf8eea8be6',
  'containernetworking/plugins/releases/download/v1.8.0/cni-plugins-linux-arm64-v1.8.0.tgz':
    '57ce466fc3b79db1f19b8f4c63e07a1112306efa53c94fe810a2150dd9e07ddb',
  'projectcalico/calico/v3.30.6/manifests/calico-vxlan.yaml':
    '43e48209fa43b5a7bd1fd381bc87de85f28b197a6ebe188bd73159d9e4ee5163',
  'projectcalico/calico/v3.30.6/manifests/calico.yaml':
    'e194d60ea738c4bf19e623523d6e63814a398af6a064e7495cbcb765340b759a',
  'flannel-io/flannel/v0.27.3/Documentation/kube-flannel.yml':
    '2797f01352f60d8ba3f176c80566a416cd2a67bca0730e088828638c0343c07a',
  'kubernetes-sigs/cri-tools/releases/download/v1.30.0/crictl-v1.30.0-linux-amd64.tar.gz':
    '3dd03954565808eaeb3a7ffc0e8cb7886a64a9aa94b2bfdfbdc6e2ed94842e49',
  'kubernetes-sigs/cri-tools/releases/download/v1.30.0/crictl-v1.30.0-linux-arm64.tar.gz':
    '3769043fc6018a9e1697fcb768bb89ecd429176bd71e849058916f79a46a07a8',
  'helm-v3.18.4-linux-amd64.tar.gz': 'f8180838c23d7c7d797b208861fecb591d9ce1690d8704ed1e4cb8e2add966c1',
  'helm-v3.18.4-linux-arm64.tar.gz': 'c0a45e67eef0c7416a8a8c9e9d5d2d30d70e4f4d3f7bea5de28241fffa8f3b89',
  'metallb/metallb/v0.13.9/config/manifests/metallb-native.yaml':
    'acf9490589d58d94df025228b58e4bf22190a3d8e50c53736a30b814302a9f77',
  'rancher/local-path-provisioner/v0.0.32/deploy/local-path-storage.yaml':
    '1389a68e17a3035b7be0fdada9a9ecc7063cc2e5fee88fcbf9bfd87c0e30a38c',
  'cilium-1.18.6.tgz': 'fb2af7f257395f5f9e5c2144febabf2b49b883f222345247ba107e36edb8794b',
};
