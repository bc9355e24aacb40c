// Loaded into the command line: stops it dead after each write that no earlier run of the sweep has made.
import { createHash } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync, readFileSync, writeSync } from 'node:fs';

const { seenFile, seed, oneIn, byHost } = JSON.parse(process.env.TSPROV_TEST_CRASH);
const seen = new Set(readFileSync(seenFile, 'utf8').split('\n'));

subscribe('tsprov:write', ({ host, what }) => {
  // Times and temporary names differ from run to run.
  const stable = `${host} ${what}`.replace(/[\da-f]{6,}/g, '');
  const step = createHash('sha256')
    .update(seed + (byHost ? stable : stable.replace(/node\d/g, '')))
    .digest('hex');
  if (seen.has(step)) return;
  seen.add(step);
  appendFileSync(seenFile, `${step}\n`);
  if (Number.parseInt(step.slice(0, 6), 16) % oneIn !== 0) return;
  writeSync(2, `frozen ${host} ${Number.parseInt(step.slice(6, 12), 16)} ${JSON.stringify(what.slice(-100))}\n`);
  process.kill(process.pid, 'SIGSTOP');
});
