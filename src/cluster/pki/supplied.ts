// The user's own CAs and finished certificates, in a folder on the controller.
import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { parseCertificates } from '../../core/pem.js';
import { readTextFile } from '../../core/text-file.js';
import type { PairPaths } from '../spec/layout.js';
import type { FoundAuthority } from './authority.js';
import { keyPem, type KeyPair } from './certificates.js';
import { leastDemands, type Leaf, type TrustDomain } from './credentials.js';
import { daysLeft, isSignedBy, keyMatches, leafFlaw } from './inspect.js';

export interface Supplied {
  readonly authority: FoundAuthority;
  readonly leaves: ReadonlyMap<Leaf, KeyPair>;
}

function invalid(file: string, problem: string, fix: string): InputError {
  return new InputError(problem, { position: { file }, code: 'pki-invalid', fix });
}

/** The path of a file in the folder, if both exist. A folder that does not is a mistake. */
export function suppliedFile(folder: string | undefined, name: string): string | undefined {
  if (folder === undefined) return undefined;
  if (!existsSync(folder)) throw invalid(folder, 'tsprov_pki_dir names a folder that does not exist', 'Correct it.');
  return existsSync(join(folder, name)) ? join(folder, name) : undefined;
}

export function readKey(file: string): string {
  const text = readTextFile(file);
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === 'rsa' || key.asymmetricKeyType === 'ec') return keyPem(key);
  } catch {
    // Whatever OpenSSL's reason, the fix is the same.
  }
  throw invalid(file, 'this is not an RSA or ECDSA key in PEM without a passphrase', 'Convert it with openssl pkey.');
}

interface SuppliedPair {
  readonly file: string;
  readonly chain: X509Certificate[];
  readonly key: string | undefined;
}

function readPair(folder: string | undefined, names: PairPaths): SuppliedPair | undefined {
  const [file, keyFile] = [suppliedFile(folder, names.certificate), suppliedFile(folder, names.key)];
  if (!file && keyFile) throw invalid(keyFile, 'this key has no certificate', `Add ${names.certificate}.`);
  if (!file) return undefined;
  const chain = parseCertificates(readTextFile(file));
  if (chain.length === 0) throw invalid(file, 'this holds no certificate in PEM', 'Convert it with openssl x509.');
  for (const { subject, validFrom, validTo } of chain.filter(isOutOfDate))
    throw invalid(
      file,
      `${subject.split('\n').join(', ')} is valid only from ${validFrom} to ${validTo}`,
      'Replace it.',
    );
  return { file, chain, key: keyFile && readKey(keyFile) };
}

function isOutOfDate(certificate: X509Certificate): boolean {
  return daysLeft(certificate) <= 0 || Date.parse(certificate.validFrom) > Date.now();
}

function authorityOf({ file, chain, key }: SuppliedPair, keyName: string): FoundAuthority {
  const certificate = key ? chain.find((candidate) => keyMatches(candidate, key)) : chain[0];
  if (!certificate) throw invalid(file, `${keyName} is not the key of this CA`, 'Supply the right key.');
  if (!certificate.ca)
    throw invalid(file, 'this certificate may not sign others', 'Supply a CA: CA:TRUE and keyCertSign.');
  const ordered = [certificate];
  for (let rest = chain.filter((other) => other !== certificate); rest.length > 0;) {
    const issuer = rest.find((candidate) => isSignedBy(ordered.at(-1)!, candidate));
    if (!issuer) throw invalid(file, 'these certificates do not form one chain', 'List only the CA and its issuers.');
    ordered.push(issuer);
    rest = rest.filter((other) => other !== issuer);
  }
  return { bundle: ordered.join(''), certificate, key };
}

/** What the folder has for a domain, checked for chain, key, names and dates. */
export function readSupplied(domain: TrustDomain): Supplied | undefined {
  const pair = readPair(domain.folder, domain.supplied);
  const authority = pair && authorityOf(pair, domain.supplied.key);
  const leaves = new Map<Leaf, KeyPair>();
  for (const leaf of domain.leaves) {
    const { file, chain, key } = readPair(domain.folder, leaf.supplied) ?? {};
    if (!file || !chain) continue;
    if (!authority) throw invalid(file, 'the CA of this certificate is missing', `Add ${domain.supplied.certificate}.`);
    const found = { certificate: chain.join(''), key };
    const flaw = leafFlaw(found, leastDemands(leaf), authority.certificate);
    if (flaw) throw invalid(file, `this certificate will not do: ${flaw.reason}`, 'Have it issued again.');
    leaves.set(leaf, found as KeyPair);
  }
  return authority && { authority, leaves };
}
