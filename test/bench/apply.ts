// Times the command line on three lab hosts. Artifacts are in the controller's cache before the clock starts.
import assert from 'node:assert/strict';
import { cpus } from 'node:os';
import { chainOf } from '../support/faults.js';
import { temporaryLab } from '../support/lab.js';
import { filter } from '../support/network.js';
import { mustSucceed, tsprovJson } from '../support/tsprov.js';

const REPEATS = 3;
const PEAK_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

/** `rootCause` is what the command has to find. */
async function measure(args: string[], rootCause?: string) {
  const began = performance.now();
  const { progress, changed, ...outcome } = await tsprovJson(args, {
    env: { NODE_OPTIONS: `--import="${PEAK_MEMORY}"` },
  });
  assert.equal(chainOf(outcome)[0], rootCause);
  const kibibytes = Number([...progress.matchAll(/^peak (\d+)$/gm)].at(-1)?.[1]);
  return { seconds: (performance.now() - began) / 1000, mebibytes: kibibytes / 1024, changed };
}

async function median(args: string[], rootCause?: string) {
  const runs = [];
  for (let run = 0; run < REPEATS; run++) runs.push(await measure(args, rootCause));
  if (runs.some(({ changed }) => changed > 0)) throw new Error(`tsprov ${args.join(' ')} found something to change`);
  return runs.sort((one, other) => one.seconds - other.seconds)[REPEATS >> 1]!;
}

function print(work: string, { seconds, mebibytes }: { seconds: number; mebibytes: number }) {
  console.log(`${work.padEnd(44)}${seconds.toFixed(1).padStart(6)} s${mebibytes.toFixed(0).padStart(6)} MiB`);
}

const { lab, remove } = await temporaryLab({ kind: 'node', nodes: 3 });
try {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
  const inventory = ['-i', lab.inventory];
  await mustSucceed(['plan', ...inventory]);
  // An `apply` that is refused has run every check, and nothing else.
  await lab.output('node3', 'systemd-run --unit rival systemd-socket-activate -l 127.0.0.1:10248 true');
  print('preflight', await median(['apply', ...inventory], 'port-in-use node3'));
  await lab.output('node3', 'systemctl stop rival');
  await filter(lab, 'node3', 'input', 'tcp dport 2380 drop');
  print('preflight, a port dropping packets', await median(['apply', ...inventory], 'peer-port-blocked node3'));
  await lab.output('node3', 'nft delete table inet fault');
  print('apply on bare hosts', await measure(['apply', ...inventory]));
  print('unchanged apply', await median(['apply', ...inventory]));
  print('doctor', await median(['doctor', ...inventory]));
  await filter(lab, 'node3', 'input', 'drop');
  print('doctor, a host dropping every packet', await median(['doctor', ...inventory], 'ssh-unreachable node3'));
} finally {
  await remove();
}
