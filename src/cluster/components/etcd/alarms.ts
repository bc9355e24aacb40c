import { finding, type Finding } from '../../../core/findings.js';
import { formatId } from '../../hosts/member-data.js';
import { listNames } from '../../spec/spec.js';
import { alarmsOf, identityOf, type EtcdView, type HostView } from './view.js';

/** etcd's own, when the setting is missing or 0. */
const DEFAULT_QUOTA_BYTES = 2 ** 31;

export const MAKE_ROOM =
  'Run tsprov etcd defrag. If the data needs the room, first raise etcd_quota_backend_bytes and run apply.';
const ALARMS: Readonly<Record<string, { effect: string; fix: string }>> = {
  NOSPACE: { effect: 'refuses every write', fix: MAKE_ROOM },
  CORRUPT: {
    effect: 'refuses reads and writes',
    fix: "Stop etcd on that host, move its data folder's `member` aside and run apply. Then: etcdctl.sh alarm disarm",
  },
};

export function quotaOf({ environment }: HostView): number {
  const quota = Number(environment?.get('ETCD_QUOTA_BACKEND_BYTES'));
  return quota < 0 ? Infinity : quota || DEFAULT_QUOTA_BYTES;
}

export function alarmFindings(view: EtcdView): Finding[] {
  return Array.from(alarmsOf(view), ([alarm, memberIds]) => alarmFinding(view, alarm, memberIds));
}

function alarmFinding({ hosts }: EtcdView, alarm: string, memberIds: ReadonlySet<string>): Finding {
  const raisers = hosts.filter((host) => memberIds.has(identityOf(host)?.memberId ?? ''));
  const names = raisers.map(({ host }) => host);
  const { effect, fix } = ALARMS[alarm] ?? { effect: 'may refuse requests', fix: "Read etcd's log on that host." };
  return finding({
    code: 'etcd-alarm',
    hosts: names,
    message: `etcd ${effect}: ${listNames(names) || `member ${[...memberIds].map(formatId).join(', ')}`} raised the alarm ${alarm}`,
    evidence: raisers.filter(({ answer }) => answer).map(describeSize),
    fix,
  });
}

export function describeSize(host: HostView): string {
  return `${host.host}: ${host.answer?.databaseBytes} of ${quotaOf(host)} bytes`;
}
