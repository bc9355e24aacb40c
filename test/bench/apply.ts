// Times the command line on three lab hosts. Artifacts are in the controller's cache before the clock starts.
import { cpus } from 'node:os';
import { temporaryLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';

const REPEATS = 3;
const PEAK_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

async function measure(args: string[]) {
  const began = performance.now();
  const { progress, changed } = await mustSucceed(args, { env: { NODE_OPTIONS: `--import="${PEAK_MEMORY}"` } });
  const kibibytes = Number([...progress.matchAll(/^peak (\d+)$/gm)].at(-1)?.[1]);
  return { seconds: (performance.now() - began) / 1000, mebibytes: kibibytes / 1024, changed };
}

async function median(args: string[]) {
  const runs = [];
  for (let run = 0; run < REPEATS; run++) runs.push(await measure(args));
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
  print('apply on bare hosts', await measure(['apply', ...inventory]));
  print(`unchanged apply, median of ${REPEATS}`, await median(['apply', ...inventory]));
  print(`doctor, median of ${REPEATS}`, await median(['doctor', ...inventory]));
} finally {
  await remove();
}
