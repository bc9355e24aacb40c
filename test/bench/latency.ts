import { join } from 'node:path';
import { withHosts, type Hosts } from './hosts.js';
import { inScratchFolder, inSeconds, medians, printRow } from './measure.js';
import { delayingRelay } from './relay.js';
import { newSite, runTsprov, SERVICES } from './site.js';

const HOSTS = 10;
const REPEATS = 3;
const ROUND_TRIP_MS = 50;
/** The facts, and for each service four file steps, `stat` and `command`. A first run also writes and has a handler. */
const REQUESTS = { first: 1 + (6 + 4) * SERVICES + 1, unchanged: 1 + 6 * SERVICES };

async function secondsBehindRelays(direct: Hosts, scratch: string, roundTripMs: number): Promise<number[]> {
  const servers = await Promise.all(direct.servers.map((server) => delayingRelay(server, roundTripMs)));
  try {
    // The relays' ports are new to known_hosts, and the first run records them.
    const hosts = { ...direct, servers, knownHosts: join(scratch, `known_hosts-${roundTripMs}`) };
    const converged = newSite(scratch, hosts);
    await runTsprov(converged, 'first');
    const runs = await medians(REPEATS, [
      () => runTsprov(newSite(scratch, hosts), 'first'),
      () => runTsprov(converged, 'unchanged'),
    ]);
    return runs.map(({ seconds }) => seconds);
  } finally {
    for (const server of servers) server.close();
  }
}

async function compare(hosts: Hosts, scratch: string): Promise<void> {
  const near = await secondsBehindRelays(hosts, scratch, 0);
  const far = await secondsBehindRelays(hosts, scratch, ROUND_TRIP_MS);
  const trips = far.map((seconds, index) => ((seconds - near[index]!) * 1000) / ROUND_TRIP_MS);
  printRow(`${hosts.servers.length} hosts`, 'first run', 'unchanged run');
  printRow('no delay', ...near.map(inSeconds));
  printRow(`${ROUND_TRIP_MS} ms a round trip`, ...far.map(inSeconds));
  printRow('the difference, in round trips', ...trips.map((count) => count.toFixed(0)));
  printRow('requests a host, without the login', ...Object.values(REQUESTS).map(String));
}

export function benchLatency(): Promise<void> {
  return withHosts(HOSTS, (hosts) => inScratchFolder((scratch) => compare(hosts, scratch)));
}
