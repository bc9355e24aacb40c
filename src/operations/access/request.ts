import { InputError } from '../../core/errors.js';
import type { AccessRole } from '../../core/public-results.js';
import { GRANTS_NAMESPACE, type GrantRequest } from '../../cluster/kube-api/grants.js';

export const ACCESS_ROLES: readonly AccessRole[] = ['view', 'edit', 'admin', 'cluster-admin'];

export interface WantedAccess {
  /** Whom it is for. */
  readonly name?: string | undefined;
  readonly role?: string | undefined;
  readonly namespace?: string | undefined;
  /** Such as `8h`. */
  readonly ttl?: string | undefined;
}

const UNITS = { d: 86_400, h: 3600, m: 60 };
/** Kubernetes makes no shorter token. */
const SHORTEST = 10 * UNITS.m;
const LONGEST = 365 * UNITS.d;

function secondsOf(ttl: string): number {
  const [, days = 0, hours = 0, minutes = 0] = /^(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?$/.exec(ttl) ?? [];
  const seconds = Number(days) * UNITS.d + Number(hours) * UNITS.h + Number(minutes) * UNITS.m;
  if (seconds >= SHORTEST && seconds <= LONGEST) return seconds;
  throw new InputError(`'${ttl}' is not a lifetime from 10m to 365d`, { fix: 'Write it as 30m, 8h or 7d.' });
}

export function grantRequest({ name = '', role = 'view', namespace, ttl = '8h' }: WantedAccess): GrantRequest {
  if (!/^[^\p{C}\s-](?:\P{C}{0,126}[^\p{C}\s])?$/u.test(name)) {
    const fix = 'Give a name or an email address of up to 128 characters.';
    throw new InputError(`'${name}' cannot name whom the access is for`, { fix });
  }
  const known = ACCESS_ROLES.find((each) => each === role);
  if (!known) throw new InputError(`there is no role '${role}'`, { fix: `Use one of ${ACCESS_ROLES.join(', ')}.` });
  if (namespace !== undefined && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(namespace)) {
    throw new InputError(`'${namespace}' is not the name of a namespace`, { fix: 'Give one name, such as shop.' });
  }
  if (namespace === GRANTS_NAMESPACE) {
    const message = `a role in ${namespace} would reach the accounts of everyone who has access`;
    throw new InputError(message, { fix: 'Name another namespace.' });
  }
  return { name, role: known, namespace: namespace ?? null, seconds: secondsOf(ttl) };
}
