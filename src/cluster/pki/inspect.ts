import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { parseCertificates } from '../../core/pem.js';
import { DAY_MS, type KeyPair, type LeafProfile } from './certificates.js';

/** `apply` reissues a leaf that has fewer days left than this, or than a third of a shorter life. */
export const RENEW_BEFORE_DAYS = 30;

export function keyMatches(certificate: X509Certificate, key: string | undefined): boolean {
  try {
    return key !== undefined && certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

export function isSignedBy(certificate: X509Certificate, authority: X509Certificate): boolean {
  return certificate.checkIssued(authority) && certificate.verify(authority.publicKey);
}

/** Whether each certificate is signed by the next, as far as one that the authority has signed. */
export function leadsTo([first, ...rest]: readonly X509Certificate[], authority: X509Certificate): boolean {
  if (!first) return false;
  return (
    isSignedBy(first, authority) || (rest[0] !== undefined && isSignedBy(first, rest[0]) && leadsTo(rest, authority))
  );
}

export function daysLeft(certificate: X509Certificate, now: number = Date.now()): number {
  return (Date.parse(certificate.validTo) - now) / DAY_MS;
}

export function subjectNames(certificate: X509Certificate): string[] {
  return Array.from(certificate.subjectAltName?.matchAll(/(?:DNS|IP Address):([^,"]+)/g) ?? [], ([, name]) => name!);
}

/** Kubernetes takes the organization for the user's group. */
export function organizationOf(pem: string | undefined): string | undefined {
  return /^O=(.*)$/m.exec(parseCertificates(pem)[0]?.subject ?? '')?.[1];
}

export function missingNames(certificate: X509Certificate, names: readonly string[]): string[] {
  const listed = certificate.subjectAltName?.toLowerCase().split(', ') ?? [];
  return names.filter((name) =>
    isIP(name) ? !certificate.checkIP(name) : !listed.includes(`dns:${name.toLowerCase()}`),
  );
}

export interface LeafFlaw {
  readonly kind: 'unusable' | 'other-authority' | 'expired' | 'names' | 'expiring' | 'subject';
  readonly reason: string;
}

/** A subject that is left out may be any. */
export type LeafDemands = Pick<LeafProfile, 'names' | 'usage' | 'days'> & {
  readonly commonName?: string | undefined;
  readonly organization?: string | undefined;
};

const USAGE_OIDS = { server: '1.3.6.1.5.5.7.3.1', client: '1.3.6.1.5.5.7.3.2' };
const ANY_USAGE_OID = '2.5.29.37.0';

/** The gravest thing that is wrong with a leaf, or undefined if it serves. */
export function leafFlaw(
  found: Partial<KeyPair>,
  demands: LeafDemands,
  authority: X509Certificate | undefined,
  now: number = Date.now(),
): LeafFlaw | undefined {
  if (found.certificate === undefined) return { kind: 'unusable', reason: 'it does not exist' };
  const [certificate, ...intermediates] = parseCertificates(found.certificate);
  if (!certificate) return { kind: 'unusable', reason: 'it cannot be read' };
  if (!keyMatches(certificate, found.key)) return { kind: 'unusable', reason: 'its key is missing or does not match' };
  return certificateFlaw([certificate, ...intermediates], demands, authority, now);
}

/** The same for a chain without its key, such as one that a server presents. */
export function certificateFlaw(
  chain: readonly [X509Certificate, ...X509Certificate[]],
  demands: LeafDemands,
  authority: X509Certificate | undefined,
  now: number = Date.now(),
): LeafFlaw | undefined {
  const [certificate] = chain;
  if (!authority || !leadsTo(chain, authority)) return { kind: 'other-authority', reason: 'another CA signed it' };
  const left = daysLeft(certificate, now);
  if (left <= 0) return { kind: 'expired', reason: `it expired on ${certificate.validTo}` };
  const barredUse = forbiddenUsage(certificate, demands.usage);
  if (barredUse) return { kind: 'unusable', reason: `its extended key usage lacks ${barredUse} authentication` };
  const missing = missingNames(certificate, demands.names);
  if (missing.length > 0) return { kind: 'names', reason: `it lacks ${missing.join(', ')}` };
  if (left < Math.min(RENEW_BEFORE_DAYS, demands.days / 3))
    return { kind: 'expiring', reason: `it expires on ${certificate.validTo}` };
  const subject = certificate.subject.split('\n');
  const { commonName, organization } = demands;
  if (commonName !== undefined && !subject.includes(`CN=${commonName}`))
    return { kind: 'subject', reason: `it is not for ${commonName}` };
  const isInGroup = [organization, 'system:masters'].some((group) => subject.includes(`O=${group}`));
  return organization === undefined || isInGroup
    ? undefined
    : { kind: 'subject', reason: `it lacks O=${organization}` };
}

function forbiddenUsage(certificate: X509Certificate, usage: LeafProfile['usage']): string | undefined {
  // Without the extension, every use is allowed.
  const allowed = (certificate.keyUsage as readonly string[] | undefined) ?? [ANY_USAGE_OID];
  const needed = usage === 'both' ? (['server', 'client'] as const) : [usage];
  return allowed.includes(ANY_USAGE_OID) ? undefined : needed.find((use) => !allowed.includes(USAGE_OIDS[use]));
}
