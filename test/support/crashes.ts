import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../../src/core/package-files.js';
import type { Lab } from '../../src/lab/index.js';
import { eventually } from './cluster.js';
import { mustSucceed, startTsprov } from './tsprov.js';

export interface Sweep {
  /** A fault follows one changing step in so many. */
  readonly oneIn: number;
  /** The same step on another host counts as another. */
  readonly byHost: boolean;
}

const FROZEN = /^frozen (\S+) (\d+) .*$/m;
const HOOK = pathToFileURL(packageFile('test/support/crash-hook.js')).href;
const seed = process.env.TSPROV_TEST_SEED ?? '1';

/**
 * Runs a command again and again, and kills it after each changing step that is new. Now and then that step's host
 * loses its SSH connections or its power first. No run may end in any way but by a fault or in success.
 */
export async function crashUntilDone(lab: Lab, args: readonly string[], sweep: Sweep): Promise<void> {
  const seenFile = join(lab.dir, 'steps-seen');
  writeFileSync(seenFile, '');
  const env = { NODE_OPTIONS: `--import=${HOOK}`, TSPROV_TEST_CRASH: JSON.stringify({ ...sweep, seenFile, seed }) };
  const counts = { kills: 0, cuts: 0, restarts: 0 };
  const history: string[] = [];
  for (;;) {
    const run = startTsprov([...args, '--yes'], { env });
    const [line, name = '', lot] = await nextFreeze(run);
    if (line === undefined) {
      const { exitCode, stdout, stderr } = await run.finished;
      assert.equal(exitCode, 0, [...history.slice(-3), stdout, stderr].join('\n'));
      break;
    }
    const host = lab.hosts.find((each) => each.name === name)?.name;
    const fault = host && { 0: 'restart', 1: 'cut', 2: 'cut', 3: 'cut' }[Number(lot) % 32];
    history.push(`${line} ${fault ?? ''}`);
    if (fault === 'restart') {
      counts.restarts += 1;
      await lab.stop(name, { force: true });
      await lab.start(name);
    } else if (fault === 'cut') {
      counts.cuts += 1;
      await lab.output(name, 'pkill -KILL -f "^sshd: ops" || true');
    }
    if (fault) {
      // It meets the loss, and then either gives up or gets as far as its next new step.
      const next = nextFreeze(run);
      run.child.kill('SIGCONT');
      await next;
    }
    counts.kills += Number(run.child.kill('SIGKILL'));
    await run.finished;
    // A removal rightly refuses a cluster that is still coming up.
    if (fault === 'restart' && args[0] === 'remove-node') {
      await eventually(() => mustSucceed([...args, '--yes']), 90);
      break;
    }
  }
  assert.ok(history.length > 0 || sweep.oneIn > 1, 'no step was met');
  console.log(`      ${counts.kills} kills, ${counts.cuts} cut connections, ${counts.restarts} restarted hosts`);
}

function nextFreeze({ child, finished }: ReturnType<typeof startTsprov>): Promise<readonly (string | undefined)[]> {
  return new Promise((resolve) => {
    child.stderr.on('data', (chunk) => FROZEN.test(String(chunk)) && resolve(FROZEN.exec(String(chunk))!));
    void finished.then(() => resolve([]));
  });
}
