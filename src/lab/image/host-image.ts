import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { recipeKey, withBuildLock, withScratchDir } from '../cache.js';
import { awaitProgress, tolerate, type Engine } from '../engine.js';
import type { LabContext, LabOptions, LabShape } from '../options.js';
import type { Route } from '../route.js';
import { bootstrapDebian, type DebianSuite } from './debian.js';
import { accountSetup, containerSetup, imagePackages, removeAptSources } from './recipe.js';

const PUBLISHED_IMAGES: Readonly<Record<DebianSuite, string>> = { bookworm: 'debian:12', trixie: 'debian:13' };

/** The name of the hosts' image, which is built if the engine does not have it. */
export async function hostImage(
  engine: Engine,
  shape: LabShape,
  route: Route,
  context: LabContext & Pick<LabOptions, 'variant'>,
): Promise<string> {
  const { suite = 'bookworm', setup = [] } = context.variant ?? {};
  const packages = imagePackages(shape);
  const [base, preparation] =
    route === 'packages'
      ? [await bootstrappedImage(engine, suite, packages, context), removeAptSources]
      : [
          PUBLISHED_IMAGES[suite],
          `apt-get update\napt-get install --yes --no-install-recommends ${packages.join(' ')}`,
        ];
  const files = {
    Dockerfile: `FROM ${base}\nCOPY setup.sh /\nRUN DEBIAN_FRONTEND=noninteractive sh -e /setup.sh && rm /setup.sh\n`,
    'setup.sh': [preparation, accountSetup, containerSetup, setup].flat().join('\n'),
  };
  return imageOnce(engine, `tsprov-lab-host:${recipeKey(files)}`, context, async (image, dir) => {
    for (const [name, content] of Object.entries(files)) await writeFile(join(dir, name), content);
    return engine.buildImage({ context: dir, src: Object.keys(files) }, { t: image, forcerm: true });
  });
}

function bootstrappedImage(
  engine: Engine,
  suite: DebianSuite,
  packages: readonly string[],
  context: LabContext,
): Promise<string> {
  return imageOnce(engine, `tsprov-lab-debian:${recipeKey([suite, packages])}`, context, async (image, dir) => {
    const archive = join(dir, 'root.tar');
    await bootstrapDebian(archive, packages, context, undefined, suite);
    return engine.importImage(archive, { repo: image });
  });
}

export async function imageOnce(
  engine: Engine,
  image: string,
  context: LabContext,
  build: (image: string, scratchDir: string) => Promise<NodeJS.ReadableStream>,
): Promise<string> {
  await withBuildLock(image.replace(':', '-'), context, async () => {
    if (await engine.getImage(image).inspect().catch(tolerate(404))) return;
    context.emit?.({ type: 'notice', message: `Building the image ${image}, once` });
    await withScratchDir(async (dir) => awaitProgress(engine, `build ${image}`, await build(image, dir)));
  });
  return image;
}
