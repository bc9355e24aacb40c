import type { Finding } from '../../../core/findings.js';
import { addressFindings } from './addresses.js';
import { membershipFindings } from './membership.js';
import type { EtcdReading } from './observe.js';
import { servingFindings } from './quorum.js';
import { storageFindings } from './storage.js';

export function etcdFindings(reading: EtcdReading): Finding[] {
  return [storageFindings, addressFindings, membershipFindings, servingFindings].flatMap((rule) => rule(reading));
}
