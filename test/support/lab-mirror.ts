import { execFileSync } from 'node:child_process';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { artifactFor } from '../../src/cluster/spec/versions/catalog.js';
import { imageArchives } from '../../src/cluster/supply/artifacts/images.js';
import { RELEASES } from '../../src/cluster/spec/versions/releases.js';
import { fileSha256 } from '../../src/cluster/supply/artifacts/sums.js';
import { parseImage } from '../../src/cluster/supply/registry/reference.js';
import { LOGIN, MEDIA_TYPES, pushBlob, pushManifest, serve, startRegistry } from './registry.js';
import { scratchFiles } from './scratch-files.js';

/** Pushes each image under an index, as publishers do, and gives the indexes' digests by name. */
async function pushArchives(registry, folder: string, architecture: string) {
  const digests = new Map<string, string>();
  for (const { path, images } of await imageArchives(folder)) {
    const layout = scratchFiles({});
    execFileSync('tar', ['-xf', path, '-C', layout]);
    const blob = ({ digest }) => readFileSync(join(layout, 'blobs', digest.replace(':', '/')));
    for (const image of images) {
      const { repository, version: tag } = parseImage(image.name);
      const manifest = JSON.parse(blob(image).toString());
      for (const part of [manifest.config, ...manifest.layers]) await pushBlob(registry, repository, blob(part));
      const entry = {
        ...(await pushManifest(registry, repository, tag, manifest)),
        platform: { os: 'linux', architecture },
      };
      const index = { mediaType: MEDIA_TYPES.oci.at(-1), manifests: [entry] };
      digests.set(image.name, (await pushManifest(registry, repository, tag, index)).digest);
    }
  }
  return digests;
}

/**
 * The lab's files and images on servers, and the variables that make an inventory use nothing else.
 * On loopback the registry wants a login. With the lab's `gateway` it is open, and the hosts reach both.
 */
export async function mirrorLabArtifacts(variable, architecture, gateway?: string) {
  const folder = variable('tsprov_artifacts_dir');
  const open = await startRegistry();
  const digests = await pushArchives(open, variable('tsprov_image_archives'), architecture).finally(open.stop);
  const sums = {};
  for (const name of ['etcd', 'containerd', 'runc', 'cni', 'kubeadm', 'kubelet', 'kubectl'] as const) {
    const { url } = artifactFor(name, { architecture, glibc: '2.36' }, variable);
    sums[RELEASES[name].variables.checksum] = await fileSha256(fileURLToPath(url));
  }
  const registry = await startRegistry(gateway ? 'open' : 'basic', open.storage, gateway);
  const files = await serve(({ url }, response) => {
    const path = join(folder, url!);
    if (existsSync(path)) createReadStream(path).pipe(response);
    else response.writeHead(404).end();
  }, gateway);
  const variables = {
    ...{ ...sums, tsprov_artifacts_dir: '', tsprov_image_archives: [] },
    ...{ dl_k8s_io_url: `${files.url}/dl.k8s.io`, github_url: `${files.url}/github.com` },
    containerd_registries_mirrors: [{ prefix: '_default', server: registry.url }],
    containerd_registry_auth: gateway ? [] : [{ registry: registry.host, ...LOGIN }],
  };
  return { variables, digests, registry, stop: () => registry.stop().finally(files.stop) };
}
