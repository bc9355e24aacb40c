import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LabError } from '../errors.js';
import type { Engine } from '../engine.js';

type Container = ReturnType<Engine['getContainer']>;

const freezerRoot = '/sys/fs/cgroup/freezer';
const thawEveryMs = 1000;

/**
 * Waits for `end`, which stops or removes the container. Under cgroup v1 a frozen process outlives SIGKILL and keeps its
 * container from ending. runc freezes each pod for a moment as it starts it, and a kill may fall in that moment.
 */
export async function endContainer(container: Container, end: () => Promise<unknown>): Promise<void> {
  const { Id, Name } = await container.inspect();
  const thawing = setInterval(() => thawCgroupsOf(Id), thawEveryMs);
  try {
    await end();
  } catch (error) {
    if ((error as { statusCode?: number }).statusCode !== 500) throw error;
    throw new LabError(
      `the container engine could not end ${basename(Name)}`,
      'try again as root, who can thaw a frozen process; if that fails too, restart the machine',
      (error as Error).message,
    );
  } finally {
    clearInterval(thawing);
  }
}

/** Finds the cgroups by the container's ID, since a first process that is exiting no longer names its own. */
function thawCgroupsOf(id: string): void {
  try {
    for (const path of readdirSync(freezerRoot, { recursive: true, encoding: 'utf8' })) {
      if (path.includes(id) && basename(path) === 'freezer.state') writeFileSync(join(freezerRoot, path), 'THAWED');
    }
  } catch {
    // There is no v1 freezer, it is not ours to write, or a cgroup has just gone. The engine reports what does not end.
  }
}
