// Loaded into the command line: logs each request to a host, and holds one of them back until a fault is in place.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { tracingChannel } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

const { log, stepId, before, after } = JSON.parse(process.env.TSPROV_TEST_STRIKE);
const counts = new Map();
const docker = (args) => args && execFileSync('docker', args, { stdio: 'ignore' });
let struck;

tracingChannel('tsprov:request').subscribe({
  start(request) {
    const { host, kind, what } = request;
    // Times, markers and temporary names differ from run to run, and addresses from lab to lab.
    const stable = what.replace(/[\da-f-]{6,}|\d+/g, '').replace(/(ansible|tmp|tsprov)[-.]\w+/g, '');
    const key = `${host} ${kind} ${createHash('sha256').update(stable).digest('hex').slice(0, 8)}`;
    const repeats = counts.get(key) ?? 0;
    counts.set(key, repeats + 1);
    const id = `${key} ${repeats}`;
    if (id === stepId) docker(before);
    if (id === stepId) struck = request;
    appendFileSync(log, `${JSON.stringify({ id, host, kind, what, repeats, at: Date.now() })}\n`);
  },
  asyncStart: (request) => request === struck && docker(after),
});
