// The decisions. Their one rule: no API server writes what another cannot read.
import { isDeepStrictEqual } from 'node:util';
import { finding, type Finding } from '../../../../core/findings.js';
import { splitByMajority } from '../../../spec/majority.js';
import { listNames, namesOf, type ClusterSpec } from '../../../spec/spec.js';
import { encryptionFile } from '../options.js';
import { coveredResources, keysIn, keyUseOf, mainKey, readsClearText, type KeyUse } from './configuration.js';

/** One control-plane host. */
export interface Server {
  readonly name: string;
  /** Its copy of the key. */
  readonly text: string | undefined;
  /** `plain`: its manifest does not name the key. `loading`: it does, but no process has been seen to. */
  readonly state: 'absent' | 'plain' | 'loading' | 'loaded';
  readonly isHeld?: boolean | undefined;
  /** Kubespray set it up, and this run would take it over. */
  readonly awaitsAdoption?: boolean;
}

export function namesKey({ state }: Server): boolean {
  return state === 'loading' || state === 'loaded';
}

export function isWriter(server: Server): boolean {
  return namesKey(server) && Boolean(server.text) && keyUseOf(server.text!) === 'writes';
}

/** What each host's copy may be for now, by name. `hasOthers`: there may be an API server outside the inventory. */
export function safeKeyUses(isWanted: boolean, servers: readonly Server[], hasOthers: boolean): Map<string, KeyUse> {
  const chosen = servers.filter(({ isHeld }) => !isHeld);
  if (!isWanted) {
    // One that joins has to read what the others have not decrypted yet.
    const readers = chosen.filter((each) => namesKey(each) || (each.state === 'absent' && servers.some(namesKey)));
    return new Map(readers.map(({ name }) => [name, 'reads']));
  }
  const reads = ({ state }: Server): boolean => state === 'absent' || state === 'loaded';
  // Before a writer has loaded the key, its old process may still serve, unless the cluster has never had clear text.
  const hasBegun = servers.some((each) => isWriter(each) && (each.state === 'loaded' || !readsClearText(each.text!)));
  const mayWrite = (server: Server): boolean =>
    hasBegun || isWriter(server) || (!hasOthers && servers.every((other) => other === server || reads(other)));
  return new Map(chosen.map((server) => [server.name, mayWrite(server) ? 'writes' : 'reads']));
}

function refusalToDecrypt(spec: ClusterSpec, servers: readonly Server[]): Finding | undefined {
  const refuse = (message: string, fix: string): Finding =>
    finding({ code: 'setting-fixed', message, fix, source: spec.source('kube_encrypt_secret_data') });
  const writers = servers.filter(isWriter);
  if (writers.length > 0 && !spec.isStated('kube_encrypt_secret_data')) {
    return refuse(
      'kube_encrypt_secret_data is unset, which would store the encrypted Secrets in clear text',
      'Set it to true to keep them encrypted, or to false to decrypt them.',
    );
  }
  if (writers.some(({ awaitsAdoption }) => awaitsAdoption)) {
    return refuse(
      'kube_encrypt_secret_data is false, but the cluster that kubespray built encrypts its Secrets',
      'Set it to true for the takeover. After that, false decrypts them.',
    );
  }
  const strict = namesOf(writers.filter(({ text }) => !readsClearText(text!)));
  if (strict.length === 0) return undefined;
  return refuse(
    `kube_encrypt_secret_data is false, but the API server on ${listNames(strict)} cannot read clear text`,
    `Add "- identity: {}" as the last provider in ${encryptionFile(spec.settings)} on every control-plane host, and run apply with true first.`,
  );
}

function refusalToReplace(spec: ClusterSpec, text: string, isUsed: boolean): Finding | undefined {
  const { kube_encryption_algorithm: algorithm, kube_encrypt_token: token, kube_encryption_resources } = spec.settings;
  const [covered, key, path] = [coveredResources(text), mainKey(text), encryptionFile(spec.settings)];
  const differences = {
    kube_encryption_resources:
      !isDeepStrictEqual(new Set(covered), new Set(kube_encryption_resources)) &&
      `covers ${listNames(covered) || 'nothing'}`,
    kube_encryption_algorithm:
      (!key.algorithm || (spec.isStated('kube_encryption_algorithm') && key.algorithm !== algorithm)) &&
      `has ${key.algorithm ?? 'no cipher'}`,
    kube_encrypt_token: token !== undefined && !key.secret.equals(Buffer.from(token)) && 'has another key',
  };
  const [variable, difference] = Object.entries(differences).find(([, found]) => found) ?? [];
  if (!variable) return undefined;
  const decrypt = isUsed ? 'run apply with kube_encrypt_secret_data: false, then ' : '';
  return finding({
    code: 'setting-fixed',
    message: `${variable} differs from ${path}, which ${difference}`,
    fix: `Make the variable agree. To change it, ${decrypt}move that file away on every control-plane host, and run apply with encryption on. Earlier snapshots need the old file.`,
    source: spec.source(variable),
  });
}

export interface Surroundings {
  /** The copy in `tsprov_pki_dir`, if no host has one. */
  readonly supplied?: string | undefined;
  readonly etcdHoldsCiphertext: boolean;
}

/** What forbids going on with these copies of the key. */
export function encryptionRefusal(
  spec: ClusterSpec,
  servers: readonly Server[],
  { supplied, etcdHoldsCiphertext }: Surroundings,
): Finding | undefined {
  const [isWanted, isUsed] = [spec.settings.kube_encrypt_secret_data, servers.some(namesKey)];
  if (!isWanted && !isUsed) return undefined;
  const path = encryptionFile(spec.settings);
  const holders = servers.filter(({ text }) => text);
  const text = holders[0]?.text ?? supplied;
  if (!text) {
    if (!etcdHoldsCiphertext && !isUsed) return undefined;
    return finding({
      code: 'pki-files-missing',
      subject: 'kubernetes',
      hosts: namesOf(servers),
      message: `no control-plane host has ${path}, whose key encrypts the Secrets of this cluster`,
      fix: `Put ${path} back, or set tsprov_pki_dir to an export.`,
    });
  }
  const differing = namesOf(splitByMajority(holders, (holder) => keysIn(holder.text!)).minority);
  if (differing.length > 0) {
    const message = `the encryption key on ${listNames(differing)} differs from that on the other hosts`;
    const fix = `Give every control-plane host the same ${path}, with each key that has ever been used.`;
    return finding({ code: 'ca-mismatch', subject: 'kubernetes', hosts: differing, message, fix });
  }
  if (isWanted) return refusalToReplace(spec, text, isUsed);
  // A server whose copy is lost runs with what the others have.
  return refusalToDecrypt(
    spec,
    servers.map((server) => ({ ...server, text: server.text || text })),
  );
}
