import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeImageArchive } from './archives.js';
import { etcdSuite } from './host-programs.js';
import type { Assembly } from './publish.js';
import { unpackDebian } from './sources.js';

/** For `etcd_deployment_type: kubeadm`. */
export function assembleEtcdImage(assembly: Assembly, version: string): Promise<void> {
  async function fill(root: string): Promise<void> {
    await unpackDebian(root, etcdSuite(version), ['etcd-server'], assembly);
    await unpackDebian(root, 'bookworm', ['libc6'], assembly);
    await rm(join(root, 'usr/share'), { recursive: true });
    await mkdir(join(root, 'tmp'));
  }
  const archive = join(assembly.dir, 'images', `etcd-${version}.tar`);
  return writeImageArchive(
    archive,
    { names: [`quay.io/coreos/etcd:v${version}`], fill },
    assembly.architecture,
    assembly,
  );
}
