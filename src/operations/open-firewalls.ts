import { hasErrors, type Finding } from '../core/findings.js';
import type { WritableCluster } from '../cluster/hosts/cluster.js';
import { isFirewallFinding, type FirewallFinding } from '../cluster/hosts/firewall/advice.js';
import { openFirewalls } from '../cluster/hosts/firewall/open.js';

function isMendable(found: Finding): found is FirewallFinding {
  return found.severity === 'error' && isFirewallFinding(found);
}

function announced(found: FirewallFinding): FirewallFinding {
  const fix = ['None is needed: tsprov_open_firewall is set, so apply runs:', ...found.commands].join('\n');
  return { ...found, severity: 'warning', fix };
}

/**
 * Runs the checks. With `tsprov_open_firewall`, and if firewalls are all that is wrong, it opens them and checks
 * again; where it may not write, it turns their findings into announcements.
 */
export async function checkAndOpenFirewalls(
  cluster: WritableCluster,
  check: () => Promise<Finding[]>,
  mayWrite: boolean,
): Promise<Finding[]> {
  const found = await check();
  const mendable = found.filter(isMendable);
  if (!cluster.settings.tsprov_open_firewall || mendable.length === 0) return found;
  if (!mayWrite || hasErrors(found.filter((one) => !isMendable(one))))
    return found.map((one) => (isMendable(one) ? announced(one) : one));
  await openFirewalls(cluster, mendable);
  return check();
}
