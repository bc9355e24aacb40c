import { finding, type Finding } from '../../../core/findings.js';
import { formatId } from '../../etcd/data.js';
import { refusal } from '../../etcd/refusals.js';
import { alarmsOf, identityOf, type EtcdView } from '../../etcd/view.js';
import { listNames } from '../../spec/spec.js';
import type { EtcdReading, MemberReading } from './observe.js';

/** etcd's own, when the setting is missing or 0. */
const DEFAULT_QUOTA_BYTES = 2 ** 31;
const NEARLY_FULL = 0.8;

const MAKE_ROOM =
  'Run tsprov etcd defrag. If the data needs the room, first raise etcd_quota_backend_bytes and run apply.';
const ALARMS: Readonly<Record<string, { effect: string; fix: string }>> = {
  NOSPACE: { effect: 'refuses every write', fix: MAKE_ROOM },
  CORRUPT: {
    effect: 'refuses reads and writes',
    fix: "Stop etcd on that host, move its data folder's `member` aside and run apply. Then: etcdctl.sh alarm disarm",
  },
};

/** With `isComplete` false some members were not seen, and the data that seems lost may be on those. */
export function dataRefusals(view: EtcdView, isComplete: boolean): Finding[] {
  const refused = refusal(view);
  return refused && (isComplete || refused.code !== 'etcd-data-missing') ? [refused] : [];
}

export function quotaOf({ installed }: MemberReading): number {
  const quota = Number(installed?.settings.get('ETCD_QUOTA_BACKEND_BYTES'));
  return quota < 0 ? Infinity : quota || DEFAULT_QUOTA_BYTES;
}

export function storageFindings(reading: EtcdReading): Finding[] {
  const alarms = alarmsOf(reading);
  return [
    ...dataRefusals(reading, reading.absent.length === 0),
    ...Array.from(alarms, ([alarm, memberIds]) => alarmFinding(reading, alarm, memberIds)),
    ...(alarms.has('NOSPACE') ? [] : nearlyFull(reading)),
  ];
}

function alarmFinding({ hosts }: EtcdReading, alarm: string, memberIds: ReadonlySet<string>): Finding {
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

function nearlyFull({ hosts }: EtcdReading): Finding[] {
  const full = hosts.filter((host) => (host.answer?.databaseBytes ?? 0) >= NEARLY_FULL * quotaOf(host));
  if (full.length === 0) return [];
  const names = full.map(({ host }) => host);
  return [
    finding({
      code: 'etcd-nearly-full',
      severity: 'warning',
      hosts: names,
      message: `etcd's database on ${listNames(names)} is near its quota, at which etcd refuses every write`,
      evidence: full.map(describeSize),
      fix: MAKE_ROOM,
    }),
  ];
}

function describeSize(host: MemberReading): string {
  return `${host.host}: ${host.answer?.databaseBytes} of ${quotaOf(host)} bytes`;
}
