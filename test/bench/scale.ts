import { withHosts, type Hosts } from './hosts.js';
import { inScratchFolder, inSeconds, printRow } from './measure.js';
import { newSite, runTsprov } from './site.js';

const SERVERS = 10;
/** The servers share this machine's cores. With the default of 256, the load average reaches 280. */
const FORKS = 20;
const SIZES = [10, 100, 1000];

async function grow(hosts: Hosts, scratch: string): Promise<void> {
  printRow(`names on ${hosts.servers.length} servers`, 'time', 'CPU', 'CPU a host', 'memory');
  for (const size of SIZES) {
    const site = newSite(scratch, hosts, size);
    for (const pass of ['first', 'unchanged'] as const) {
      const { seconds, cpuSeconds, mebibytes } = await runTsprov(site, pass, '--forks', String(FORKS));
      const each = `${((1000 * cpuSeconds) / size).toFixed(1)} ms`;
      printRow(`${size}, ${pass} run`, inSeconds(seconds), inSeconds(cpuSeconds), each, `${mebibytes.toFixed(0)} MiB`);
    }
  }
}

export function benchScale(): Promise<void> {
  return withHosts(SERVERS, (hosts) => inScratchFolder((scratch) => grow(hosts, scratch)));
}
