import { byAddOn, type AddOnName } from '../add-ons/index.js';
import type { VersionVariable } from './table.js';

export type ArtifactName =
  | 'kubeadm'
  | 'kubelet'
  | 'kubectl'
  | 'etcd'
  | 'containerd'
  | 'runc'
  | 'cni'
  | 'calico'
  | 'flannel'
  | 'cilium'
  | 'crictl'
  | 'helm'
  | AddOnName;

export type Architecture = 'amd64' | 'arm64';

/** A bare program, a gzipped tarball with the programs that match, or Kubernetes objects as YAML or a chart. */
export type Packaging =
  | { readonly type: 'program' }
  | { readonly type: 'archive'; readonly programs: RegExp }
  | { readonly type: 'manifest' };

export interface Build {
  readonly version: string;
  readonly architecture: Architecture;
  /** containerd's static build, Calico's manifest for BGP, or the Gateway API's experimental channel. */
  readonly alternative: boolean;
}

/** How a publisher offers one artifact, and the variables that override it. */
export interface Publication {
  readonly site: string;
  readonly packaging: Packaging;
  readonly variables: Readonly<{ version: VersionVariable; url: string; checksum: string; site?: string }>;
  path(build: Build): string;
  /** The publisher's checksum file for the file at `path`. Manifests have none. */
  checksumPath?(path: string): string;
}

type KubernetesProgram = 'kubeadm' | 'kubelet' | 'kubectl';
type Versioned = Exclude<ArtifactName, KubernetesProgram>;

function kubernetes(name: KubernetesProgram): Publication {
  return {
    site: 'https://dl.k8s.io',
    packaging: { type: 'program' },
    variables: {
      version: 'kube_version',
      url: `${name}_download_url`,
      checksum: `${name}_binary_checksum`,
      site: 'dl_k8s_io_url',
    },
    path: ({ version, architecture }) => `release/v${version}/bin/linux/${architecture}/${name}`,
    checksumPath: (path) => `${path}.sha256`,
  };
}

function downloadVariables(name: Versioned, checksum = `${name}_binary_checksum`): Publication['variables'] {
  return { version: `${name}_version`, url: `${name}_download_url`, checksum, site: 'github_url' };
}

function onGitHub(repository: string, fileName: (build: Build) => string): Pick<Publication, 'site' | 'path'> {
  return {
    site: 'https://github.com',
    path: (build) => `${repository}/releases/download/v${build.version}/${fileName(build)}`,
  };
}

function manifest(name: Versioned, path: Publication['path']): Publication {
  return {
    site: 'https://raw.githubusercontent.com',
    packaging: { type: 'manifest' },
    variables: {
      version: `${name}_version`,
      url: `tsprov_${name}_manifest_url`,
      checksum: `tsprov_${name}_manifest_checksum`,
    },
    path,
  };
}

/** A manifest that is built for a release, and so is not among the sources. */
function releasedManifest(
  name: Versioned,
  repository: string,
  fileName: string,
  other: string = fileName,
): Publication {
  const { site, path } = onGitHub(repository, ({ alternative }) => (alternative ? other : fileName));
  const release = manifest(name, path);
  return { ...release, site, variables: { ...release.variables, site: 'github_url' } };
}

const sibling = (name: string) => (path: string) => path.replace(/[^/]+$/, name);

export const RELEASES: Readonly<Record<ArtifactName, Publication>> = {
  kubeadm: kubernetes('kubeadm'),
  kubelet: kubernetes('kubelet'),
  kubectl: kubernetes('kubectl'),
  etcd: {
    ...onGitHub('etcd-io/etcd', ({ version, architecture }) => `etcd-v${version}-linux-${architecture}.tar.gz`),
    packaging: { type: 'archive', programs: /^[^/]+\/etcd(ctl|utl)?$/ },
    variables: downloadVariables('etcd'),
    checksumPath: sibling('SHA256SUMS'),
  },
  containerd: {
    ...onGitHub(
      'containerd/containerd',
      ({ version, architecture, alternative }) =>
        `containerd-${alternative ? 'static-' : ''}${version}-linux-${architecture}.tar.gz`,
    ),
    packaging: { type: 'archive', programs: /^bin\/(containerd|containerd-shim-runc-v2|ctr)$/ },
    variables: downloadVariables('containerd', 'containerd_archive_checksum'),
    checksumPath: (path) => `${path}.sha256sum`,
  },
  runc: {
    ...onGitHub('opencontainers/runc', ({ architecture }) => `runc.${architecture}`),
    packaging: { type: 'program' },
    variables: downloadVariables('runc'),
    checksumPath: sibling('runc.sha256sum'),
  },
  cni: {
    ...onGitHub(
      'containernetworking/plugins',
      ({ version, architecture }) => `cni-plugins-linux-${architecture}-v${version}.tgz`,
    ),
    packaging: { type: 'archive', programs: /^[a-z][a-z0-9-]*$/ },
    variables: downloadVariables('cni'),
    checksumPath: (path) => `${path}.sha256`,
  },
  calico: manifest(
    'calico',
    ({ version, alternative }) =>
      `projectcalico/calico/v${version}/manifests/calico${alternative ? '' : '-vxlan'}.yaml`,
  ),
  flannel: manifest('flannel', ({ version }) => `flannel-io/flannel/v${version}/Documentation/kube-flannel.yml`),
  cilium: {
    ...manifest('cilium', ({ version }) => `cilium-${version}.tgz`),
    site: 'https://helm.cilium.io',
  },
  crictl: {
    ...onGitHub(
      'kubernetes-sigs/cri-tools',
      ({ version, architecture }) => `crictl-v${version}-linux-${architecture}.tar.gz`,
    ),
    packaging: { type: 'archive', programs: /^crictl$/ },
    variables: downloadVariables('crictl'),
    checksumPath: (path) => `${path}.sha256`,
  },
  helm: {
    site: 'https://get.helm.sh',
    path: ({ version, architecture }) => `helm-v${version}-linux-${architecture}.tar.gz`,
    packaging: { type: 'archive', programs: /^[^/]+\/helm$/ },
    variables: { ...downloadVariables('helm', 'helm_archive_checksum'), site: 'get_helm_url' },
    checksumPath: (path) => `${path}.sha256sum`,
  },
  ...byAddOn('', ({ manifest: file }, name) =>
    'asset' in file
      ? releasedManifest(name, file.repository, file.asset, file.alternative)
      : manifest(name, ({ version }) => `${file.repository}/v${version}/${file.path}`),
  ),
};
