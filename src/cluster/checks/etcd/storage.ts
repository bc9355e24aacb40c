import { finding, type Finding } from '../../../core/findings.js';
import { alarmFindings, describeSize, MAKE_ROOM, quotaOf } from '../../components/etcd/alarms.js';
import { refusal } from '../../components/etcd/refusals.js';
import { alarmsOf, type EtcdView } from '../../components/etcd/view.js';
import { listNames } from '../../spec/spec.js';
import type { EtcdReading } from './observe.js';

const NEARLY_FULL = 0.8;

/** With `isComplete` false some members were not seen, and the data that seems lost may be on those. */
export function dataRefusals(view: EtcdView, isComplete: boolean): Finding[] {
  const refused = refusal(view);
  return refused && (isComplete || refused.code !== 'etcd-data-missing') ? [refused] : [];
}

export function storageFindings(reading: EtcdReading): Finding[] {
  return [
    ...dataRefusals(reading, reading.absent.length === 0),
    ...alarmFindings(reading),
    ...(alarmsOf(reading).has('NOSPACE') ? [] : nearlyFull(reading)),
  ];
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
