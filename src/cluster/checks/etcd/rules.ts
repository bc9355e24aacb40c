import { finding, type Finding } from '../../../core/findings.js';
import { addressFindings } from './addresses.js';
import { membershipFindings } from './membership.js';
import type { EtcdReading } from './observe.js';
import { servingFindings } from './quorum.js';
import { storageFindings } from './storage.js';

export function etcdFindings(reading: EtcdReading): Finding[] {
  return [storageFindings, addressFindings, membershipFindings, servingFindings, pendingRestarts].flatMap((rule) =>
    rule(reading),
  );
}

function pendingRestarts({ hosts }: EtcdReading): Finding[] {
  return hosts.flatMap(({ host, answer, versionOnDisk }) => {
    if (!answer || !versionOnDisk || answer.version.split('-')[0] === versionOnDisk.split('-')[0]) return [];
    return finding({
      code: 'etcd-restart-pending',
      severity: 'warning',
      hosts: [host],
      message: `etcd on ${host} runs ${answer.version}, but its next start will run ${versionOnDisk}`,
      fix: 'Set etcd_version to the one that you want, and run apply.',
    });
  });
}
