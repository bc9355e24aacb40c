import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { artifactFor } from '../../cluster/spec/versions/catalog.js';
import { ArtifactStore } from '../../cluster/supply/artifacts/store.js';
import { DEFAULT_KUBERNETES, defaultVersion } from '../../cluster/spec/versions/lookup.js';
import { buildOnce } from '../cache.js';
import { awaitProgress, connectEngine } from '../engine.js';
import type { LabContext } from '../options.js';
import { placeProgram } from './archives.js';
import { testImage } from './kubernetes.js';
import type { ArtifactRequest, LabArtifacts } from './request.js';

const busybox = 'busybox:1.37';

/** `apply` downloads the programs and the nodes pull the images, so only kubectl and the test image are fetched here. */
export async function artifactsFromPublishers(request: ArtifactRequest, context: LabContext): Promise<LabArtifacts> {
  const {
    kubeVersion = DEFAULT_KUBERNETES,
    etcdVersion = defaultVersion('etcd_version', kubeVersion),
    architecture,
  } = request;
  const variables = { kube_version: kubeVersion, etcd_version: etcdVersion };
  if (!request.kubernetes) return { variables, waivers: [] };

  const images = await buildOnce('test-image', [busybox, architecture], context, saveTestImage);
  const kubectl = await controllerKubectl(kubeVersion, context);
  return { variables: { ...variables, tsprov_image_archives: images }, waivers: [], kubectl };
}

async function saveTestImage(dir: string): Promise<void> {
  const engine = await connectEngine();
  await awaitProgress(engine, `pull ${busybox}`, await engine.pull(busybox));
  const [repo, tag] = testImage.split(':');
  await engine.getImage(busybox).tag({ repo: repo!, tag });
  await pipeline(await engine.getImage(testImage).get(), createWriteStream(join(dir, 'busybox.tar')));
}

async function controllerKubectl(version: string, context: LabContext): Promise<string> {
  const architecture = process.arch === 'arm64' ? 'arm64' : 'amd64';
  const linux = artifactFor('kubectl', { architecture }, (name) => (name === 'kube_version' ? version : undefined));
  const url = linux.url.replace('/linux/', `/${process.platform}/`);
  const artifact = url === linux.url ? linux : { ...linux, url, sha256: undefined, checksumUrl: `${url}.sha256` };
  const dir = await buildOnce(`kubectl-${version}`, url, context, async (unfinished) => {
    await placeProgram(await new ArtifactStore(context).fetch(artifact), join(unfinished, 'kubectl'));
  });
  return join(dir, 'kubectl');
}
