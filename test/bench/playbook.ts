import { runFloor } from './floor.js';
import { withHosts, type Hosts } from './hosts.js';
import { inScratchFolder, inSeconds, medians, printRow, ratio } from './measure.js';
import { peers } from './peers.js';
import { newSite, runTsprov } from './site.js';

const HOSTS = 10;
const REPEATS = 5;

async function compare(hosts: Hosts, scratch: string): Promise<void> {
  const converged = newSite(scratch, hosts);
  await runTsprov(converged, 'first');
  const [first, unchanged, floor] = (
    await medians(REPEATS, [
      () => runTsprov(newSite(scratch, hosts), 'first'),
      () => runTsprov(converged, 'unchanged'),
      () => runFloor(converged),
    ])
  ).map(({ seconds }) => seconds) as [number, number, number];
  printRow(`${hosts.servers.length} hosts`, 'first run', 'unchanged run');
  printRow('tsprov', inSeconds(first), inSeconds(unchanged));
  printRow('floor', '', inSeconds(floor));
  printRow('tsprov / floor', '', ratio(unchanged, floor));
  for (const { name, run } of peers()) {
    if (!run) {
      printRow(name, 'not measured', 'not measured');
      continue;
    }
    const site = newSite(scratch, hosts);
    const [theirFirst, theirUnchanged] = [await run(site, 'first', scratch), await run(site, 'unchanged', scratch)];
    printRow(name, inSeconds(theirFirst.seconds), inSeconds(theirUnchanged.seconds));
    printRow(`${name} / tsprov`, ratio(theirFirst.seconds, first), ratio(theirUnchanged.seconds, unchanged));
  }
}

export function benchPlaybook(): Promise<void> {
  return withHosts(HOSTS, (hosts) => inScratchFolder((scratch) => compare(hosts, scratch)));
}
