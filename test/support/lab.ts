import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLab, type Lab, type LabOptions } from '../../src/lab/index.js';
import { labShape } from '../../src/lab/options.js';
import { cleanUpOnSignal, printActivity } from './lab-process.js';

export type TestLabOptions = Omit<LabOptions, 'dir'>;

/** Long enough to build the image and the artifacts on a new machine. */
export const firstBuildTimeoutMs = 30 * 60_000;

/** Keeps two labs of `node` hosts from running at once. A suite that starts one through the command line calls it itself. */
export function requireKubernetesLane(lane = process.env.TSPROV_TEST_LANE): void {
  if (lane === undefined || lane === 'kubernetes') return;
  throw new Error(`this suite starts Kubernetes nodes in the ${lane} lane: write kind: 'node' in its own file`);
}

/** A lab in a temporary folder. `remove` takes both away, and so does Ctrl-C. */
export async function temporaryLab(options: TestLabOptions): Promise<{ lab: Lab; remove: () => Promise<unknown> }> {
  if (labShape(options).kind === 'node') requireKubernetesLane();
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'tsprov-lab-')));
  const abort = new AbortController();
  const starting = createLab({ emit: printActivity, ...options, dir, temporary: true, signal: abort.signal });
  const remove = cleanUpOnSignal(async () => {
    abort.abort();
    await (await starting.catch(() => undefined))?.down();
    await rm(dir, { recursive: true, force: true });
  });
  try {
    return { lab: await starting, remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/**
 * Gives the enclosing `describe` a lab of its own. A lab that cannot start fails the suite.
 *
 *     const lab = useLab({ kind: 'systemd', nodes: 2 });
 *     it('boots', async () => assert.equal(await lab().output('node1', 'hostname'), 'node1'));
 */
export function useLab(options: TestLabOptions): () => Lab {
  let started: Awaited<ReturnType<typeof temporaryLab>> | undefined;
  before('start the lab', async function () {
    this.timeout(firstBuildTimeoutMs);
    started = await temporaryLab(options);
  });
  after('remove the lab', async function () {
    this.timeout(120_000);
    await started?.remove();
  });
  return () => {
    if (!started) throw new Error('the lab exists only inside tests and hooks');
    return started.lab;
  };
}
