import { createHash } from 'node:crypto';
import { chmod, copyFile, mkdir, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Architecture } from '../../cluster/spec/versions/catalog.js';
import { fileSha256 } from '../../cluster/supply/artifacts/sums.js';
import { withScratchDir } from '../cache.js';
import type { LabContext } from '../options.js';
import { runProgram } from '../programs.js';

export interface ImageRecipe {
  readonly names: readonly string[];
  readonly entrypoint?: readonly string[];
  readonly command?: readonly string[];
  /** Puts the image's files into the folder `root`. */
  fill(root: string): Promise<unknown>;
}

export async function placeProgram(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await copyFile(from, to);
  await chmod(to, 0o755);
}

/** The same files always give the same bytes. A name that ends in `gz` is compressed. */
export async function packFolder(dir: string, archive: string, context: LabContext, member = '.'): Promise<void> {
  const reproducible = ['--sort=name', '--mtime=@0', '--owner=0', '--group=0', '--numeric-owner', '--mode=go+rX'];
  const compress = archive.endsWith('gz') ? ['--use-compress-program=gzip -1n'] : [];
  await mkdir(dirname(archive), { recursive: true });
  await runProgram(['tar', '--create', ...reproducible, ...compress, '--file', archive, '-C', dir, member], context);
}

const ociType = (kind: string): string => `application/vnd.oci.image.${kind}`;

/** Writes an OCI archive of one image. Its layer is not compressed, which makes the import quick. */
export function writeImageArchive(
  archive: string,
  recipe: ImageRecipe,
  architecture: Architecture,
  context: LabContext,
): Promise<void> {
  return withScratchDir(async (scratch) => {
    const [root, layout, layerFile] = [join(scratch, 'root'), join(scratch, 'layout'), join(scratch, 'layer.tar')];
    const blobs = join(layout, 'blobs', 'sha256');
    await Promise.all([mkdir(root), mkdir(blobs, { recursive: true })]);
    await recipe.fill(root);
    await packFolder(root, layerFile, context);
    const [sum, { size }] = await Promise.all([fileSha256(layerFile), stat(layerFile)]);
    await rename(layerFile, join(blobs, sum));

    const layer = { mediaType: ociType('layer.v1.tar'), digest: `sha256:${sum}`, size };
    const config = await writeJsonBlob(blobs, ociType('config.v1+json'), {
      architecture,
      os: 'linux',
      config: {
        Entrypoint: recipe.entrypoint,
        Cmd: recipe.command,
        Env: ['PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'],
      },
      rootfs: { type: 'layers', diff_ids: [layer.digest] },
    });
    const mediaType = ociType('manifest.v1+json');
    const manifest = await writeJsonBlob(blobs, mediaType, { schemaVersion: 2, mediaType, config, layers: [layer] });
    const manifests = recipe.names.map((name) => ({ ...manifest, annotations: { 'io.containerd.image.name': name } }));
    await writeFile(join(layout, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests }));
    await writeFile(join(layout, 'oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
    await packFolder(layout, archive, context);
  });
}

async function writeJsonBlob(blobs: string, mediaType: string, content: object): Promise<object> {
  const bytes = Buffer.from(JSON.stringify(content));
  const sum = createHash('sha256').update(bytes).digest('hex');
  await writeFile(join(blobs, sum), bytes);
  return { mediaType, digest: `sha256:${sum}`, size: bytes.length };
}
