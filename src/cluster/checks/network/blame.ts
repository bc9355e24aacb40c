// Finds the host at fault for each failed connection, and the firewall rule if there is one.
import { routesTo } from '../../hosts/addresses/lookup.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import type { Firewall } from '../../hosts/firewall/read.js';
import { findBlocks, type Block, type Packet } from '../../hosts/firewall/rules.js';
import { arrivalAddress } from './connections.js';
import { failuresOf, isIndirect, sourceIsAtFault, type Failure } from './failures.js';
import { packetsOf, type Firewalls } from './packets.js';
import type { Attempt } from './prove.js';
import { groupBy } from '../../../core/group-by.js';

export interface Fault {
  readonly failure: Failure;
  readonly host: ClusterHost;
  /** The packet as it leaves that host or arrives there. */
  readonly packet: Packet;
  /** Empty if no rule on the host explains it. */
  readonly blocks: readonly Block[];
  readonly firewall: Firewall;
  /** Of both ends: what could not be read, and what is not followed. */
  readonly unseen: readonly string[];
}

export const isProbable = ({ certainty }: Block): boolean => certainty !== 'possible';

/** The rules that can explain a failure of its manner. A packet that is diverted meets no filter as it was sent. */
export function explainingBlocks(failure: Failure, packet: Packet, found: readonly Block[]): Block[] {
  const { manner, to, port } = failure;
  const diverting = found.filter(({ diversion }) => {
    if (!diversion || manner === 'stalled') return false;
    // A redirection has no address, and keeps the packet on the host that has the rule.
    const staysOnTarget = packet.direction === 'input' || failure.from === to;
    const arrives = diversion.address ? diversion.address === arrivalAddress(to, failure) : staysOnTarget;
    return !arrives || (diversion.port ?? port) !== port;
  });
  if (diverting.some(isProbable)) return diverting;
  const isFiltered = manner === 'dropped' || manner === 'rejected';
  return [...diverting, ...found.filter(({ diversion }) => isFiltered && !diversion)];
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
    const firewallsOf = ({ to, outcome }: Failure): Promise<Firewall[]> =>
      Promise.all([from, to].map((host) => firewallOf(host, outcome ? 'all' : 'filters')));
    const [routes, ...firewalls] = await Promise.all([routesTo(from.remote, dialled), ...failures.map(firewallsOf)]);
    return failures.flatMap((failure, index) => {
      const { output, input } = packetsOf(failure, routes.get(failure.dialled));
      const ends = firewalls[index]!;
      const unseen = ends.flatMap(({ unread, blindSpots }) => [
        ...unread.map(({ sentence }) => sentence),
        ...blindSpots,
      ]);
      const at = (host: ClusterHost, packet: Packet, firewall: Firewall): Fault => {
        const blocks = explainingBlocks(failure, packet, findBlocks(firewall.tables, packet));
        return { failure, host, packet, blocks, firewall, unseen };
      };
      return choose(at(from, output, ends[0]!), at(failure.to, input, ends[1]!), isSourceAtFault);
    });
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
