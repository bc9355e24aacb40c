// The command line on three lab hosts. Artifacts are in the controller's cache before the clock starts.
import assert from 'node:assert/strict';
import type { Lab } from '../../src/lab/index.js';
import { chainOf } from '../support/faults.js';
import { temporaryLab, type TestLabOptions } from '../support/lab.js';
import { filter } from '../support/network.js';
import { mustSucceed, tsprovJson } from '../support/tsprov.js';
import { clusterFloorSeconds } from './cluster-floor.js';
import { inSeconds, medians, PRINT_PEAK, printRow, ratio } from './measure.js';

const REPEATS = 3;

/** `rootCause` is what the command has to find. */
export async function measure(args: string[], rootCause?: string) {
  const began = performance.now();
  const { progress, changed, ...outcome } = await tsprovJson(args, {
    env: { NODE_OPTIONS: `--import="${PRINT_PEAK}"` },
  });
  assert.equal(chainOf(outcome)[0], rootCause);
  const kibibytes = Number([...progress.matchAll(/^peak (\d+)$/gm)].at(-1)?.[1]);
  return { seconds: (performance.now() - began) / 1000, mebibytes: kibibytes / 1024, changed };
}

/** Of a command that has nothing to change. */
export async function median(args: string[], rootCause?: string) {
  const unchanged = async () => {
    const run = await measure(args, rootCause);
    assert.ok(!run.changed, `tsprov ${args.join(' ')} found something to change`);
    return run;
  };
  return (await medians(REPEATS, [unchanged]))[0]!;
}

async function inLab<T>(options: TestLabOptions, work: (lab: Lab) => Promise<T>): Promise<T> {
  const { lab, remove } = await temporaryLab(options);
  return work(lab).finally(remove);
}

function print(work: string, { seconds, mebibytes }: { seconds: number; mebibytes: number }) {
  printRow(work, inSeconds(seconds), `${mebibytes.toFixed(0)} MiB`);
}

export async function benchCluster(): Promise<void> {
  await inLab({ kind: 'systemd', nodes: 3 }, async (lab) => {
    const etcd = ['-i', lab.inventory, '--tags', 'etcd'];
    await mustSucceed(['plan', ...etcd]);
    print('apply --tags etcd on bare hosts', await measure(['apply', ...etcd]));
  });
  await inLab({ kind: 'node', nodes: 3 }, async (lab) => {
    const inventory = ['-i', lab.inventory];
    await mustSucceed(['plan', ...inventory]);
    // An `apply` that is refused has run every check, and nothing else.
    await lab.output('node3', 'systemd-run --unit rival systemd-socket-activate -l 127.0.0.1:10248 true');
    print('preflight', await median(['apply', ...inventory], 'port-in-use node3'));
    await lab.output('node3', 'systemctl stop rival');
    await filter(lab, 'node3', 'input', 'tcp dport 2380 drop');
    print('preflight, a port dropping packets', await median(['apply', ...inventory], 'peer-port-blocked node3'));
    await lab.output('node3', 'nft delete table inet fault');
    const fresh = await measure(['apply', ...inventory]);
    print('apply on bare hosts', fresh);
    print('unchanged apply', await median(['apply', ...inventory]));
    print('doctor', await median(['doctor', ...inventory]));
    await filter(lab, 'node3', 'input', 'drop');
    print('doctor, a host dropping every packet', await median(['doctor', ...inventory], 'ssh-unreachable node3'));
    await lab.output('node3', 'nft delete table inet fault');
    const floor = await clusterFloorSeconds(lab);
    printRow('floor of a fresh cluster', inSeconds(floor));
    printRow('apply on bare hosts / floor', ratio(fresh.seconds, floor));
  });
}
