import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import { majorityOf } from '../../spec/majority.js';
import { listNames } from '../../spec/spec.js';
import { isHealthy, votersOf, type EtcdView, type HostView, type Member } from './view.js';

export type RemovalStep =
  | {
      readonly kind: 'remove';
      readonly member: Member;
      /** A healthy member that stays: it is asked, and takes over if the one that goes is the leader. */
      readonly through: HostView;
      readonly isLeader: boolean;
    }
  | { readonly kind: 'refuse'; readonly finding: Finding }
  | { readonly kind: 'done' };

/**
 * The next step towards an etcd without some members. It is refused unless every later step is safe too. A member that
 * is on no host of the view counts as down.
 */
export function nextRemoval({ hosts, members }: EtcdView, isLeaving: (member: Member) => boolean): RemovalStep {
  const hostOf = ({ id }: Member): HostView | undefined =>
    hosts.find((host) => isHealthy(host) && host.answer?.memberId === id);
  if (!members) {
    return refuse({
      hosts: hosts.filter((host) => !isHealthy(host)).map(({ host }) => host),
      message: 'etcd has no quorum, so no member can be removed',
      fix: 'Bring a majority back. If it is gone for good, take its hosts out of the inventory and run etcd restore.',
    });
  }
  const leaderId = hosts.find(isHealthy)?.answer?.leaderId;
  // Those that are down go first, which only ever helps the quorum. The leader goes last.
  const rank = (member: Member): number => (member.id === leaderId ? 2 : hostOf(member) ? 1 : 0);
  const leaving = members.filter(isLeaving).sort((left, right) => rank(left) - rank(right));
  const [first] = leaving;
  if (!first) return { kind: 'done' };

  let voters = votersOf(members);
  for (const member of leaving) {
    voters = voters.filter((voter) => voter !== member);
    const down = voters.filter((voter) => !hostOf(voter)).map(({ name, peerUrl }) => name || peerUrl);
    if (voters.length - down.length >= majorityOf(voters.length)) continue;
    if (voters.length === 0)
      return refuse({ message: 'that would leave etcd without a member', fix: 'Add another first, or run reset.' });
    return refuse({
      hosts: down,
      message: `without ${member.name || member.peerUrl}, etcd would have ${voters.length - down.length} healthy of ${voters.length} voters, which is no quorum`,
      fix: `Bring ${listNames(down)} back, or remove what is down first.`,
    });
  }
  const through = voters.map(hostOf).find((host) => host !== undefined)!;
  return { kind: 'remove', member: first, through, isLeader: first.id === leaderId };
}

function refuse(fields: Pick<Finding, 'message' | 'fix'> & Partial<Finding<PlainCode>>): RemovalStep {
  return { kind: 'refuse', finding: finding({ code: 'unsafe-member-change', ...fields }) };
}
