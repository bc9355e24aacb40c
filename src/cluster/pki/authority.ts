import type { X509Certificate } from 'node:crypto';
import { finding, type Finding, type Subject } from '../../core/findings.js';
import { parseCertificates } from '../../core/pem.js';
import { splitByMajority } from '../spec/majority.js';
import { listNames } from '../spec/spec.js';
import { daysLeft, keyMatches } from './inspect.js';

/** What one host holds of a CA. */
export interface AuthorityCopy {
  readonly host: string;
  readonly certificate: string | undefined;
  readonly key: string | undefined;
}

export interface FoundAuthority {
  /** The whole file: the signing certificate first, then any others that are trusted. */
  readonly bundle: string;
  readonly certificate: X509Certificate;
  readonly key: string | undefined;
}

export type AuthorityDecision =
  | { readonly kind: 'use'; readonly authority: FoundAuthority }
  | { readonly kind: 'create' }
  | { readonly kind: 'refuse'; readonly finding: Finding };

export interface AuthorityQuestion {
  /** Such as "etcd CA". */
  readonly label: string;
  readonly subject: Subject;
  readonly path: string;
  readonly copies: readonly AuthorityCopy[];
  /** Hosts with data or programs that depend on this CA. */
  readonly dependants: readonly string[];
  /** For one who is about to replace it. */
  readonly mayHaveExpired?: boolean;
}

/** A CA is only ever created where nothing could have trusted another. */
export function decideAuthority(question: AuthorityQuestion): AuthorityDecision {
  const { label, subject, path, copies, dependants, mayHaveExpired } = question;
  const held = copies.flatMap((copy) => {
    const certificates = parseCertificates(copy.certificate);
    const fingerprint = certificates.map(({ fingerprint256 }) => fingerprint256).join(' + ');
    return certificates[0] ? [{ ...copy, signer: certificates[0], fingerprint }] : [];
  });
  const [first] = held;
  if (!first) {
    const damaged = copies.filter(({ certificate }) => certificate !== undefined).map(({ host }) => host);
    const hosts = [...new Set([...damaged, ...dependants])];
    if (hosts.length === 0) return { kind: 'create' };
    return refuse({
      code: 'pki-files-missing',
      subject,
      hosts,
      message: `no host has a readable ${label} at ${path}, although ${listNames(hosts)} depended on one`,
      fix: `Put ${path} and its key back, or set tsprov_pki_dir to an export. A new CA is never made over an existing cluster.`,
    });
  }
  const { minority } = splitByMajority(held, ({ fingerprint }) => fingerprint);
  if (minority.length > 0) {
    const hosts = minority.map(({ host }) => host);
    return refuse({
      code: 'ca-mismatch',
      subject,
      hosts,
      message: `the ${label} on ${listNames(hosts)} differs from that on the other hosts`,
      evidence: held.map(({ host, fingerprint }) => `${host}: SHA-256 ${fingerprint}`),
      fix: `Move ${path} and its key aside on each host that has the wrong CA; apply then gives it the right one.`,
    });
  }
  if (daysLeft(first.signer) <= 0 && !mayHaveExpired) {
    return refuse({
      code: 'cert-expired',
      subject,
      hosts: held.map(({ host }) => host),
      message: `the ${label} expired on ${first.signer.validTo}`,
      fix: 'Run tsprov certs rotate-ca.',
    });
  }
  const key = copies.find((copy) => keyMatches(first.signer, copy.key))?.key;
  return { kind: 'use', authority: { bundle: first.certificate!, certificate: first.signer, key } };
}

function refuse(fields: Parameters<typeof finding>[0]): AuthorityDecision {
  return { kind: 'refuse', finding: finding(fields) };
}
