import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { imageArchives, importImages } from '../../cluster/supply/artifacts/images.js';
import { hostVariables } from '../../cluster/spec/variables.js';
import { allFinished } from '../../cluster/hosts/wait.js';
import { openRun } from '../../operations/open-run.js';
import type { Lab } from '../lab.js';

/** Copies an image from this machine's container engine into containerd on every running node. */
export async function loadImage(lab: Lab, image: string): Promise<void> {
  if (lab.kind !== 'node') {
    throw new InputError('this lab runs no containers', { fix: 'load images into a lab with Kubernetes' });
  }
  const { run } = await openRun({ inventory: [lab.inventory] });
  const folder = await mkdtemp(join(lab.dir, 'image-'));
  try {
    await lab.saveImage(image, join(folder, 'image.tar'));
    const archives = await imageArchives(folder);
    const nodes = await lab.runningHosts();
    const { bin_dir: bin, containerd_snapshotter: snapshotter } = hostVariables;
    const settings = { bin_dir: bin.default, containerd_snapshotter: snapshotter.default };
    await allFinished(nodes.map((name) => importImages(run.hostAsRoot(name), archives, settings)));
  } finally {
    await run.close();
    await rm(folder, { recursive: true, force: true });
  }
}
