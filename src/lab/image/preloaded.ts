// Hosts that have the programs and images of a cluster already, and nothing of any one cluster. The programs are in
// their image. The unpacked images are in a volume that all nodes read, since a layer cannot hold other layers.
import { chmod, copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { create as createTar } from 'tar';
import { recordOf } from '../../cluster/supply/artifacts/push.js';
import { packageVersion } from '../../core/package-files.js';
import { script, sh } from '../../transport/command.js';
import { recipeKey, withBuildLock } from '../cache.js';
import { sharedImagesDir } from '../containers/entry-script.js';
import { tolerate, type Engine } from '../engine.js';
import { LabError } from '../errors.js';
import type { LabContext } from '../options.js';
import type { HostTemplate } from '../record.js';
import { imageOnce } from './host-image.js';
import { readStock, type Stock, type StockRequest } from './stock.js';

const REPOSITORY = 'tsprov-lab-preloaded';

async function buildImage(
  engine: Engine,
  base: string,
  { programs }: Stock,
  image: string,
  dir: string,
): Promise<NodeJS.ReadableStream> {
  for (const file of programs) {
    const [path, record] = [join(dir, 'root', file.destination), recordOf(file)];
    await mkdir(dirname(path), { recursive: true });
    await copyFile(file.path, path);
    await chmod(path, 0o755);
    await writeFile(join(dir, 'root', record.path), record.content);
  }
  await writeFile(join(dir, 'Dockerfile'), `FROM ${base}\nCOPY root /\n`);
  const context = createTar({ cwd: dir, portable: true }, ['Dockerfile', 'root']);
  return engine.buildImage(Readable.from(context), { t: image, forcerm: true });
}

/** An image that cannot be pulled here is left to the nodes, which then report it. */
async function fillVolume(engine: Engine, image: string, volume: string, { archives, pulls }: Stock): Promise<void> {
  const ctr = sh`ctr --namespace k8s.io images`;
  const fill = script([
    sh`set -e; containerd --root ${sharedImagesDir} --log-level error &`,
    sh`until [ -S /run/containerd/containerd.sock ]; do kill -0 $!; sleep 0.1; done`,
    sh`for archive in /tmp/*.tar; do [ ! -e "$archive" ] || ${ctr} import "$archive" >/dev/null; done`,
    ...pulls.map((name) => sh`${ctr} pull ${name} >/dev/null || true`),
    sh`kill $!; wait`,
  ]);
  const container = await engine.createContainer({
    Image: image,
    Cmd: ['sh', '-c', fill.text],
    Tty: true,
    HostConfig: {
      Binds: [`${volume}:${sharedImagesDir}`],
      CapAdd: ['SYS_ADMIN'],
      SecurityOpt: ['apparmor=unconfined'],
    },
  });
  try {
    for (const { path } of archives)
      await container.putArchive(Readable.from(createTar({ cwd: dirname(path) }, [basename(path)])), { path: '/tmp' });
    await container.start();
    const { StatusCode } = (await container.wait()) as { StatusCode: number };
    if (StatusCode === 0) return;
    const log = String(await container.logs({ stdout: true, tail: 15 }));
    throw new LabError("the nodes' images cannot be unpacked", 'see "Requirements" in docs/lab.md', log);
  } finally {
    await container.remove({ force: true });
  }
}

/** `apply` still compares everything, so what is out of date here costs only time. */
export async function preloadedTemplate(
  engine: Engine,
  base: string,
  request: StockRequest,
  context: LabContext,
): Promise<Pick<HostTemplate, 'image' | 'sharedImages'>> {
  const key = recipeKey([request.variables.lab, request.architecture, packageVersion()]);
  let reading: Promise<Stock> | undefined;
  const stock = (): Promise<Stock> => (reading ??= readStock(request, context));
  const image = await imageOnce(engine, `${REPOSITORY}:${recipeKey([base, key])}`, context, async (name, dir) =>
    buildImage(engine, base, await stock(), name, dir),
  );
  if (!request.kubernetes) return { image };

  // A volume cannot be renamed once it is whole, so a second one says that it is.
  const [volume, mark] = [`${REPOSITORY}-${key}`, `${REPOSITORY}-${key}-whole`];
  await withBuildLock(volume, context, async () => {
    const found = await Promise.all(
      [volume, mark].map((name) => engine.getVolume(name).inspect().catch(tolerate(404))),
    );
    if (found.every(Boolean)) return;
    context.emit?.({ type: 'notice', message: `Unpacking the nodes' images into the volume ${volume}, once` });
    for (const name of [mark, volume]) await engine.getVolume(name).remove().catch(tolerate(404));
    await fillVolume(engine, image, volume, await stock());
    await engine.createVolume({ Name: mark });
  });
  return { image, sharedImages: volume };
}
