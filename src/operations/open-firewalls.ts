import { hasErrors, type Finding } from '../core/findings.js';
import type { WritableCluster } from '../cluster/cluster.js';
import { isFirewallFinding } from '../cluster/firewall/advice.js';
import { openFirewalls } from '../cluster/firewall/open.js';

/** Rules that were hidden behind the first may show in a second proof. */
const MOST_ROUNDS = 2;

/**
 * Runs the checks. With `tsprov_open_firewall`, and if firewalls are all that is wrong, it opens them and checks again.
 * `opened` is told of each host that was changed.
 */
export async function provenWithOpenFirewalls(
  cluster: WritableCluster,
  check: () => Promise<Finding[]>,
  opened: (hostName: string) => void,
): Promise<Finding[]> {
  let found = await check();
  const tried = new Set<string>();
  for (let round = 0; round < MOST_ROUNDS && cluster.settings.tsprov_open_firewall; round++) {
    if (hasErrors(found.filter((one) => !isFirewallFinding(one)))) break;
    const mendable = found
      .filter(isFirewallFinding)
      .filter(({ severity, fix }) => severity === 'error' && !tried.has(fix));
    if (mendable.length === 0) break;
    for (const { fix } of mendable) tried.add(fix);
    for (const name of await openFirewalls(cluster, mendable)) opened(name);
    found = await check();
  }
  return found;
}
