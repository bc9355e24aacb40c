import { mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { releasesOf } from '../../cluster/spec/versions/lookup.js';
import { runProgram } from '../programs.js';
import { placeProgram, writeImageArchive, type ImageRecipe } from './archives.js';
import { publish, type Assembly } from './publish.js';
import { unpackConda, unpackDebian } from './sources.js';

/** An image with sh, httpd, wget, nslookup and sleep, for pods in tests. */
export const testImage = 'localhost/tsprov/busybox:lab';

/** What kube-proxy runs in its three modes, and the libraries of those. */
const proxyPackages = [
  ...['iptables', 'libxtables12', 'libip4tc2', 'libip6tc2', 'libmnl0', 'libnftnl11', 'libnfnetlink0', 'netbase'],
  ...['libnetfilter-conntrack3', 'ipset', 'libipset13', 'nftables', 'libnftables1', 'libedit2', 'libjansson4'],
  ...['libgmp10', 'libbsd0', 'libmd0', 'libtinfo6', 'libc6'],
];

/** conda-forge's programs link to no library, yet ask for this. */
const loaders = { amd64: 'lib64/ld-linux-x86-64.so.2', arm64: 'lib/ld-linux-aarch64.so.1' };

/** What an inventory that names no other asks for, in a new cluster or in one that runs. */
const defaultImages = [
  ...releasesOf('pod_infra_image_tag').map(({ version }) => `registry.k8s.io/pause:${version}`),
  ...releasesOf('coredns_version').map(({ version }) => `registry.k8s.io/coredns/coredns:v${version}`),
];

/**
 * conda-forge's CoreDNS is older than the cache's `disable` lines in kubeadm's Corefile, so it reads a copy
 * without them, which follows the original. It is started with `-conf FILE`.
 */
const startCoreDns = `
copy() { grep -Ev '^ *disable (success|denial)' "$1" > /dev/shm/next && mv /dev/shm/next /dev/shm/Corefile; }
copy "$2"
while sleep 10; do copy "$2"; done &
exec /coredns -conf /dev/shm/Corefile`;

/** kubeadm, kubelet and kubectl, and every image under the name that this kubeadm asks for. */
export async function assembleKubernetes(assembly: Assembly, version: string): Promise<void> {
  const prefix = join(assembly.scratch, 'conda');
  const parts = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=${version}`);
  await unpackConda(prefix, [...parts, 'coredns=1.8.4'], assembly);
  const bin = join(prefix, 'bin');
  for (const name of ['kubeadm', 'kubelet', 'kubectl'] as const) {
    await publish(assembly, name, version, (file) => placeProgram(join(bin, name), file));
  }

  const list = [join(bin, 'kubeadm'), 'config', 'images', 'list', `--kubernetes-version=v${version}`];
  const wanted = new Set([...(await runProgram(list, assembly)).split('\n'), ...defaultImages, testImage]);
  for (const [name, recipe] of Object.entries(imageRecipes(assembly, bin))) {
    const names = [...wanted].filter((image) => image.includes(`/${name}:`));
    const archive = join(assembly.dir, 'images', `${name}.tar`);
    await writeImageArchive(archive, { ...recipe, names }, assembly.architecture, assembly);
  }
}

function imageRecipes(assembly: Assembly, bin: string): Record<string, Omit<ImageRecipe, 'names'>> {
  const loader = loaders[assembly.architecture];
  const controlPlane = (name: string): Omit<ImageRecipe, 'names'> => ({
    async fill(root) {
      await placeProgram(join(bin, name), join(root, 'usr/local/bin', name));
      await placeProgram(`/${loader}`, join(root, loader));
    },
  });
  return {
    'kube-apiserver': controlPlane('kube-apiserver'),
    'kube-controller-manager': controlPlane('kube-controller-manager'),
    'kube-scheduler': controlPlane('kube-scheduler'),
    'kube-proxy': { fill: (root) => fillProxy(root, bin, assembly) },
    coredns: {
      entrypoint: ['/bin/sh', '-c', startCoreDns, 'coredns'],
      async fill(root) {
        await fillBusybox(root, assembly);
        await placeProgram(join(bin, 'coredns'), join(root, 'coredns'));
      },
    },
    // A first process that ignored SIGTERM would hold up every shutdown.
    pause: {
      entrypoint: ['/bin/sh', '-c', 'trap "exit 0" TERM INT; while :; do sleep 86400 & wait; done'],
      fill: (root) => fillBusybox(root, assembly),
    },
    busybox: { command: ['sh'], fill: (root) => fillBusybox(root, assembly) },
  };
}

async function fillProxy(root: string, bin: string, assembly: Assembly): Promise<void> {
  await unpackDebian(root, 'bookworm', proxyPackages, assembly);
  await placeProgram(join(bin, 'kube-proxy'), join(root, 'usr/local/bin/kube-proxy'));
  for (const family of ['iptables', 'ip6tables']) {
    for (const tool of ['', '-save', '-restore'])
      await symlink('xtables-nft-multi', join(root, 'usr/sbin', family + tool));
  }
  const charsets = (await readdir(join(root, 'usr/lib'))).map((folder) => `usr/lib/${folder}/gconv`);
  for (const unused of ['usr/share', ...charsets]) await rm(join(root, unused), { recursive: true, force: true });
}

export async function fillBusybox(root: string, assembly: Assembly): Promise<void> {
  await unpackDebian(root, 'bookworm', ['busybox-static'], assembly);
  await rm(join(root, 'usr'), { recursive: true });
  const applets = (await runProgram([join(root, 'bin/busybox'), '--list'], assembly)).trim().split('\n');
  for (const applet of applets.filter((name) => name !== 'busybox'))
    await symlink('busybox', join(root, 'bin', applet));
  await mkdir(join(root, 'tmp'));
}
