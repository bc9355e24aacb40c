// A CA is replaced in stages. A record on each signer says which, so that any run converges on the same files.
import { InputError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { parseCertificates } from '../../core/pem.js';
import type { HostFile } from '../hosts/write.js';
import { STATE_DIR, rotationFile } from '../spec/layout.js';
import { listNames } from '../spec/spec.js';
import type { AuthorityDecision, AuthorityQuestion } from './authority.js';
import type { TrustDomain } from './credentials.js';
import { daysLeft } from './inspect.js';

/** Trust both and sign with the old; trust both and sign with the new; trust only the new. */
export const STAGES = ['trust', 'switch', 'drop'] as const;
export type Stage = (typeof STAGES)[number];

export interface Signer {
  readonly bundle: string;
  readonly key: string | undefined;
}

export interface Rotation {
  /** The stage that is under way. Every earlier one has reached every host and service. */
  readonly stage: Stage;
  readonly previous: Signer;
  readonly next: Signer;
}

type Held = { readonly files: ReadonlyMap<string, string> };

const FORMAT = 1;

export function rotationRecord(domain: TrustDomain, { stage, previous, next }: Rotation): HostFile {
  const [before, after] = [previous, next].map(({ bundle, key }) => ({ bundle, key }));
  const content = JSON.stringify({ format: FORMAT, stage, previous: before, next: after });
  return { path: rotationFile(domain), content, mode: '0600' };
}

/** A run may have died while it wrote the records, so the furthest one counts. */
export function rotationAmong(domain: Pick<TrustDomain, 'name'>, holdings: readonly Held[]): Rotation | undefined {
  const records = holdings.flatMap(({ files }) => files.get(rotationFile(domain)) ?? []);
  const rotations = records.map((text) => JSON.parse(text) as Rotation & { format: number });
  if (rotations.some(({ format }) => format !== FORMAT))
    throw new InputError(`a newer tsprov wrote ${rotationFile(domain)}`, { fix: 'Finish the rotation with that one.' });
  return rotations.sort((left, right) => STAGES.indexOf(right.stage) - STAGES.indexOf(left.stage))[0];
}

export function hasExpired({ bundle }: Signer): boolean {
  return daysLeft(parseCertificates(bundle)[0]!) <= 0;
}

export function signerAt({ stage, previous, next }: Rotation): Signer {
  if (stage === 'drop') return next;
  const [signer, other] = stage === 'trust' ? [previous, next] : [next, previous];
  const certificates = parseCertificates(signer.bundle + other.bundle).map(String);
  return { bundle: [...new Set(certificates)].join(''), key: signer.key };
}

/** Hosts may be one stage apart. One that does not trust the signer shows that the record is not this cluster's. */
export function decideDuringRotation(
  rotation: Rotation,
  { label, subject, path, copies }: AuthorityQuestion,
): AuthorityDecision {
  const signer = signerAt(rotation);
  const certificate = parseCertificates(signer.bundle)[0]!;
  const accepted = hasExpired(rotation.previous)
    ? [certificate, ...parseCertificates(rotation.previous.bundle)]
    : [certificate];
  const hosts = copies
    .map(({ host, certificate: pem }) => ({ host, trusted: parseCertificates(pem) }))
    .filter(
      ({ trusted }) => trusted.length > 0 && !trusted.some(({ raw }) => accepted.some((one) => one.raw.equals(raw))),
    )
    .map(({ host }) => host);
  if (hosts.length === 0) return { kind: 'use', authority: { ...signer, certificate } };
  const message = `the ${label} is being rotated, but ${listNames(hosts)} does not trust the one that signs at this stage`;
  const fix = `Move ${path} aside there. If no rotation is under way, remove its record from ${STATE_DIR}/rotation instead.`;
  return { kind: 'refuse', finding: finding({ code: 'ca-mismatch', subject, hosts, message, fix }) };
}

export function unfinishedRotation(domain: TrustDomain, holdings: readonly Held[]): Finding[] {
  const rotation = rotationAmong(domain, holdings);
  if (!rotation) return [];
  const message = `the rotation of the ${domain.label} is at its stage "${rotation.stage}"`;
  const fix = `Finish it: tsprov certs rotate-ca ${domain.name === 'etcd' ? 'etcd' : 'kubernetes'}`;
  return [finding({ code: 'rotation-unfinished', severity: 'warning', message, fix })];
}
