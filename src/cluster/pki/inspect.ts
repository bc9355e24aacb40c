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

/** Why a leaf has to be issued, or undefined if the one on the host serves. */
export function reasonToIssue(
  found: Partial<KeyPair>,
  profile: LeafProfile,
  authority: X509Certificate | undefined,
  now: number = Date.now(),
): string | undefined {
  if (found.certificate === undefined) return 'it does not exist';
  const [certificate] = parseCertificates(found.certificate);
  if (!certificate) return 'it cannot be read';
  if (!keyMatches(certificate, found.key)) return 'its key is missing or does not match';
  if (!authority || !isSignedBy(certificate, authority)) return 'another CA signed it';
  const left = daysLeft(certificate, now);
  if (left <= 0) return `it expired on ${certificate.validTo}`;
  if (left < Math.min(RENEW_BEFORE_DAYS, profile.days / 3)) return `it expires on ${certificate.validTo}`;
  if (!certificate.subject.split('\n').includes(`CN=${profile.commonName}`))
    return `it is not for ${profile.commonName}`;
  const missing = missingNames(certificate, profile.names);
  return missing.length > 0 ? `it lacks ${missing.join(', ')}` : undefined;
}
