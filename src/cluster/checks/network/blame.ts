// Finds the host at fault for each failed connection, and the firewall rule if there is one.
import { routesTo } from '../../addresses/lookup.js';
import type { ClusterHost } from '../../cluster.js';
import { findBlocks, type Block, type Packet } from '../../firewall/rules.js';
import { groupBy } from './connections.js';
import { failuresOf, isIndirect, sourceIsAtFault, type Failure } from './failures.js';
import { packetsOf, type Firewalls } from './packets.js';
import type { Attempt } from './prove.js';

export interface Fault {
  readonly failure: Failure;
  readonly host: ClusterHost;
  /** The packet as it leaves that host or arrives there. */
  readonly packet: Packet;
  /** Empty if no rule on the host explains it. */
  readonly blocks: readonly Block[];
}

/** What cannot be sent is judged by the rules alone, and fails only if they are sure to stop it. */
function untried(attempts: readonly Attempt[]): Failure[] {
  return attempts.flatMap((attempt) => {
    const { protocol, outcome, to, dialled } = attempt;
    return protocol !== 'tcp' && !outcome && to && dialled
      ? { ...attempt, to, dialled, manner: 'dropped' as const }
      : [];
  });
}

export async function findFaults(attempts: readonly Attempt[], firewallOf: Firewalls): Promise<Fault[]> {
  const isSourceAtFault = sourceIsAtFault(attempts);
  const bySource = groupBy([...failuresOf(attempts), ...untried(attempts)], ({ from }) => from);
  const faults = Array.from(bySource, async ([from, failures]) => {
    const dialled = failures.filter(({ outcome }) => outcome).map((failure) => failure.dialled);
    const [routes] = await Promise.all([routesTo(from.remote, dialled), ...failures.map(({ to }) => firewallOf(to))]);
    const judged = failures.map(async (failure) => {
      const { output, input } = packetsOf(failure, routes.get(failure.dialled));
      const at = async (host: ClusterHost, packet: Packet): Promise<Fault> => {
        const isFiltered = failure.manner === 'dropped' || failure.manner === 'rejected';
        return { failure, host, packet, blocks: isFiltered ? findBlocks((await firewallOf(host)).tables, packet) : [] };
      };
      const [source, target] = await Promise.all([at(from, output), at(failure.to, input)]);
      return choose(source, target, isSourceAtFault);
    });
    return (await Promise.all(judged)).flat();
  });
  return (await Promise.all(faults)).flat();
}

function choose(source: Fault, target: Fault, isSourceAtFault: (failure: Failure) => boolean): Fault[] {
  const { failure } = source;
  const certain = [source, target]
    .map((fault) => ({ ...fault, blocks: fault.blocks.filter(({ certainty }) => certainty === 'certain') }))
    .filter(({ blocks }) => blocks.length > 0);
  if (certain.length > 0 || !failure.outcome) return certain;
  // An address that has to be forwarded and is not explains more than a rule that may apply.
  if (isIndirect(failure) && (failure.manner === 'unroutable' || !isSourceAtFault(failure))) {
    return [{ ...target, blocks: [] }];
  }
  return [isSourceAtFault(failure) ? source : target];
}
