import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { DAY_MS, type KeyPair, type LeafProfile } from './certificates.js';

/** `apply` reissues a leaf that has fewer days left than this, or than a third of a shorter life. */
export const RENEW_BEFORE_DAYS = 30;

/** Every readable certificate in a PEM file. */
export function parseCertificates(pem: string | undefined): X509Certificate[] {
  const blocks = pem?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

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

export function daysLeft(certificate: X509Certificate, now: number = Date.now()): number {
  return (Date.parse(certificate.validTo) - now) / DAY_MS;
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

/** The gravest thing that is wrong with a leaf, or undefined if it serves. */
export function leafFlaw(
  found: Partial<KeyPair>,
  profile: LeafProfile,
  authority: X509Certificate | undefined,
  now: number = Date.now(),
): LeafFlaw | undefined {
  if (found.certificate === undefined) return { kind: 'unusable', reason: 'it does not exist' };
  const [certificate] = parseCertificates(found.certificate);
  if (!certificate) return { kind: 'unusable', reason: 'it cannot be read' };
  if (!keyMatches(certificate, found.key)) return { kind: 'unusable', reason: 'its key is missing or does not match' };
  return certificateFlaw(certificate, profile, authority, now);
}

/** The same for a certificate without its key, such as one that a server presents. */
export function certificateFlaw(
  certificate: X509Certificate,
  profile: LeafProfile,
  authority: X509Certificate | undefined,
  now: number = Date.now(),
): LeafFlaw | undefined {
  if (!authority || !isSignedBy(certificate, authority))
    return { kind: 'other-authority', reason: 'another CA signed it' };
  const left = daysLeft(certificate, now);
  if (left <= 0) return { kind: 'expired', reason: `it expired on ${certificate.validTo}` };
  const missing = missingNames(certificate, profile.names);
  if (missing.length > 0) return { kind: 'names', reason: `it lacks ${missing.join(', ')}` };
  if (left < Math.min(RENEW_BEFORE_DAYS, profile.days / 3))
    return { kind: 'expiring', reason: `it expires on ${certificate.validTo}` };
  const isForSubject = certificate.subject.split('\n').includes(`CN=${profile.commonName}`);
  return isForSubject ? undefined : { kind: 'subject', reason: `it is not for ${profile.commonName}` };
}

/** Why a leaf has to be issued, or undefined if the one on the host serves. */
export function reasonToIssue(...question: Parameters<typeof leafFlaw>): string | undefined {
  return leafFlaw(...question)?.reason;
}
