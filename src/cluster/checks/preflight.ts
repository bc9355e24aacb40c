import type { Finding } from '../../core/findings.js';
import { runChecks } from './check.js';
import { clockCheck } from './host/clock.js';
import { hostChecks } from './host/index.js';
import type { LiveCheck, LiveSubject } from './live.js';
import { connectionCheck } from './network/connection-check.js';
import { networkChecks } from './network/index.js';
import { permissionCheck } from './pki/permissions.js';
import { slowLoginCheck } from './slow-login.js';

/** What must hold on the hosts before the first write. */
export const preflightChecks: readonly LiveCheck[] = [...hostChecks, ...networkChecks, slowLoginCheck, permissionCheck];

/** A dropped packet is the longest wait, so the probes leave first and the other checks run meanwhile. */
export function runProbesFirst(checks: readonly LiveCheck[], subject: LiveSubject): Promise<Finding[]> {
  let onDialling!: () => void;
  const dialling = new Promise<void>((resolve) => (onDialling = resolve));
  if (!checks.includes(connectionCheck)) onDialling();
  const inTurn = checks.map((check): LiveCheck => {
    if (check === clockCheck) return check;
    if (check !== connectionCheck) return { ...check, run: (own) => dialling.then(() => check.run(own)) };
    return { ...check, run: (own) => Promise.resolve(check.run(own)).finally(onDialling) };
  });
  return runChecks(inTurn, { ...subject, onDialling });
}
