import { existsSync } from 'node:fs';
import { link, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Architecture } from '../../cluster/spec/versions/catalog.js';
import { buildOnce, withScratchDir } from '../cache.js';
import type { LabContext } from '../options.js';
import { runProgram } from '../programs.js';
import { assembleEtcdImage } from './etcd-image.js';
import {
  assembleCni,
  assembleContainerd,
  assembleEtcd,
  assembleRunc,
  etcdSuite,
  packagedVersions,
} from './host-programs.js';
import { assembleKubernetes } from './kubernetes.js';
import { assembleNginx, nginxTag } from './nginx.js';
import { publishedPaths, type Assembly } from './publish.js';
import type { ArtifactRequest, LabArtifacts } from './request.js';
import { requireMicromamba } from './sources.js';

/** Raise it whenever the same versions would be assembled differently. */
const revision = 4;

const assemblers = {
  etcd: assembleEtcd,
  containerd: assembleContainerd,
  runc: assembleRunc,
  cni: assembleCni,
  kube: assembleKubernetes,
  nginx: assembleNginx,
  etcdImage: assembleEtcdImage,
} satisfies Record<string, (assembly: Assembly, version: string) => Promise<void>>;

type Part = keyof typeof assemblers;

/** Assembles what the publishers would serve from Debian's and conda-forge's packages, for this machine's processor. */
export async function artifactsFromPackages(request: ArtifactRequest, context: LabContext): Promise<LabArtifacts> {
  const { architecture, kubernetes } = request;
  const etcd = request.etcdVersion ?? packagedVersions.etcd;
  const kube = request.kubeVersion ?? packagedVersions.kube;
  // Both fail now rather than after minutes of building.
  etcdSuite(etcd);
  if (kubernetes) requireMicromamba();

  const versions = { ...packagedVersions, etcd, kube, nginx: nginxTag, etcdImage: etcd };
  const programs: Part[] = kubernetes ? ['etcd', 'containerd', 'runc', 'cni', 'kube'] : ['etcd'];
  const parts: Part[] = kubernetes ? [...programs, 'nginx', 'etcdImage'] : programs;
  const folders: string[] = [];
  for (const part of parts) folders.push(await assemblePart(part, versions[part], architecture, context));
  // A lab of older versions has the newest too, so that it can be upgraded.
  const newest = { etcd: packagedVersions.etcd, etcdImage: packagedVersions.etcd, kube: packagedVersions.kube };
  const upgrades: string[] = [];
  for (const part of ['etcd', 'etcdImage', 'kube'] as const)
    if (parts.includes(part) && versions[part] !== newest[part])
      upgrades.push(await assemblePart(part, newest[part], architecture, context));
  const dir = await buildOnce('artifacts', [...folders, ...upgrades], context, async (merged) => {
    await runProgram(['cp', '--recursive', '--link', ...folders.map((folder) => `${folder}/.`), merged], context);
    for (const folder of upgrades) await linkUpgrade(folder, merged, context);
  });

  const variables = {
    ...Object.fromEntries(programs.map((part) => [`${part}_version`, versions[part]])),
    tsprov_artifacts_dir: join(dir, 'files'),
  };
  if (!kubernetes) return { variables, waivers: [] };
  return {
    variables: { ...variables, tsprov_image_archives: join(dir, 'images') },
    // kubeadm wants a newer etcd than Debian has.
    waivers: ['ExternalEtcdVersion'],
    kubectl: publishedPaths({ dir, architecture }, 'kubectl', kube).file,
  };
}

async function linkUpgrade(folder: string, merged: string, context: LabContext): Promise<void> {
  const files = join(folder, 'files');
  if (existsSync(files)) await runProgram(['cp', '--recursive', '--link', files, merged], context);
  const images = existsSync(join(folder, 'images')) ? await readdir(join(folder, 'images')) : [];
  for (const name of images.filter((each) => /^(kube|etcd)-/.test(each)))
    await link(join(folder, 'images', name), join(merged, 'images', `newest-${name}`));
}

function assemblePart(part: Part, version: string, architecture: Architecture, context: LabContext): Promise<string> {
  const { emit, signal } = context;
  return buildOnce(`${part}-${version}`, [revision, architecture], context, (dir) =>
    withScratchDir((scratch) => assemblers[part]({ dir, scratch, architecture, emit, signal }, version)),
  );
}
