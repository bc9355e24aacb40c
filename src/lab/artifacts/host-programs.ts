import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors.js';
import type { DebianSuite } from '../image/debian.js';
import { packFolder, placeProgram } from './archives.js';
import { publish, type Assembly } from './publish.js';
import { unpackConda, unpackDebian } from './sources.js';

/** The newest that Debian 13, Debian 12 and conda-forge have in a form that runs on the hosts. */
export const packagedVersions = { kube: '1.34.3', etcd: '3.5.16', containerd: '1.7.24', runc: '1.1.5', cni: '1.3.0' };

const etcdSuites: Readonly<Record<string, DebianSuite>> = { '3.5.16': 'trixie', '3.4.23': 'bookworm' };

export function etcdSuite(version: string): DebianSuite {
  if (Object.hasOwn(etcdSuites, version)) return etcdSuites[version]!;
  throw new InputError(`Debian has no package of etcd ${version}`, {
    fix: `use ${Object.keys(etcdSuites).join(' or ')}, or TSPROV_LAB_ARTIFACTS=publishers`,
  });
}

/** Packs the programs in `from` as the folder `member` of a tarball. */
async function packPrograms(assembly: Assembly, from: string, member: string, archive: string): Promise<void> {
  const staging = join(assembly.scratch, 'staging');
  for (const name of await readdir(from)) await placeProgram(join(from, name), join(staging, member, name));
  await packFolder(staging, archive, assembly, member);
}

export async function assembleEtcd(assembly: Assembly, version: string): Promise<void> {
  const root = join(assembly.scratch, 'root');
  await unpackDebian(root, etcdSuite(version), ['etcd-server', 'etcd-client'], assembly);
  const folder = `etcd-v${version}-linux-${assembly.architecture}`;
  await publish(assembly, 'etcd', version, (file) => packPrograms(assembly, join(root, 'usr/bin'), folder, file));
}

export async function assembleContainerd(assembly: Assembly, version: string): Promise<void> {
  const root = join(assembly.scratch, 'root');
  await unpackDebian(root, 'trixie', ['containerd'], assembly);
  await publish(assembly, 'containerd', version, (file) => packPrograms(assembly, join(root, 'usr/bin'), 'bin', file));
}

/** conda-forge's runc does not start with the hosts' libseccomp. */
export async function assembleRunc(assembly: Assembly, version: string): Promise<void> {
  const root = join(assembly.scratch, 'root');
  await unpackDebian(root, 'bookworm', ['runc'], assembly);
  await publish(assembly, 'runc', version, (file) => placeProgram(join(root, 'usr/sbin/runc'), file));
}

export async function assembleCni(assembly: Assembly, version: string): Promise<void> {
  const prefix = join(assembly.scratch, 'conda');
  await unpackConda(prefix, [`cni-plugins=${version}`], assembly);
  await publish(assembly, 'cni', version, (file) => packPrograms(assembly, join(prefix, 'lib/cni'), '.', file));
}
