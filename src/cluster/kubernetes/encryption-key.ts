import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Etcd3 } from 'etcd3';
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { readTextFile } from '../../core/text-file.js';
import type { Change } from '../change.js';
import { hostNamed, type Cluster } from '../cluster.js';
import { withEtcd } from '../etcd/client.js';
import { readFiles } from '../hosts/read.js';
import { writeFiles } from '../hosts/write.js';
import { splitByMajority } from '../majority.js';
import { suppliedFile } from '../pki/supplied.js';
import { chosen, listNames, namesOf, type ClusterSpec } from '../spec/spec.js';
import type { ClusterSettings } from '../spec/variables.js';
import { encryptionFile } from './component-options.js';
import { manifestPath } from './components.js';
import { yamlObject, yamlText } from './yaml.js';

export const SUPPLIED_ENCRYPTION_KEY = 'kubernetes/secrets_encryption.yaml';

const FLAG = 'encryption-provider-config';
const KEY_BYTES = 32;
const OBJECTS_AT_ONCE = 200;
const PAGE_TIMEOUT_MS = 15_000;

/** What one control-plane host holds. */
export interface KeyCopy {
  readonly name: string;
  readonly text: string | undefined;
  /** Its API server's manifest names the file. */
  readonly isUsed: boolean;
}

interface Configuration {
  resources: { resources?: string[]; providers?: object[] }[];
}

export function newEncryptionConfiguration(settings: ClusterSettings): string {
  const key =
    settings.kube_encrypt_token === undefined ? randomBytes(KEY_BYTES) : Buffer.from(settings.kube_encrypt_token);
  const cipher = { [settings.kube_encryption_algorithm]: { keys: [{ name: 'key', secret: key.toString('base64') }] } };
  return yamlText({
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    // `identity` reads what was stored before encryption was turned on.
    resources: [{ resources: settings.kube_encryption_resources, providers: [cipher, { identity: {} }] }],
  });
}

const rulesIn = (text: string | undefined): Configuration['resources'] =>
  yamlObject<Configuration>(text).resources ?? [];
const writesPlainText = (text: string | undefined): boolean =>
  rulesIn(text).every(({ providers }) => 'identity' in (providers?.[0] ?? {}));

function whenTurnedOff(
  spec: ClusterSpec,
  copies: readonly KeyCopy[],
  etcdHoldsCiphertext: boolean,
): Finding | undefined {
  const users = copies.filter(({ isUsed, text }) => isUsed && (etcdHoldsCiphertext || !text || !writesPlainText(text)));
  if (users.length === 0 || FLAG in spec.settings.kube_kubeadm_apiserver_extra_args) return undefined;
  return finding({
    code: 'setting-fixed',
    message: 'kube_encrypt_secret_data would change from true to false, which makes the stored Secrets unreadable',
    fix: 'Set it back to true, or first decrypt them as "Encryption at rest" in docs/features.md describes.',
    source: spec.source('kube_encrypt_secret_data'),
  });
}

/** What forbids going on with these copies of the key. */
export function encryptionRefusal(
  spec: ClusterSpec,
  copies: readonly KeyCopy[],
  etcdHoldsCiphertext: boolean,
): Finding | undefined {
  if (!spec.settings.kube_encrypt_secret_data) return whenTurnedOff(spec, copies, etcdHoldsCiphertext);
  const path = encryptionFile(spec.settings);
  const holders = copies.filter(({ text }) => text);
  if (holders.length === 0) {
    if (!etcdHoldsCiphertext && !copies.some(({ isUsed }) => isUsed)) return undefined;
    const message = `no control-plane host has ${path}, whose key encrypts the Secrets of this cluster`;
    return finding({
      code: 'pki-files-missing',
      subject: 'kubernetes',
      hosts: namesOf(copies),
      message,
      fix: `Put ${path} back, or set tsprov_pki_dir to an export.`,
    });
  }
  const differing = namesOf(splitByMajority(holders, ({ text }) => JSON.stringify(rulesIn(text))).minority);
  if (differing.length > 0) {
    const message = `the encryption key on ${listNames(differing)} differs from that on the other hosts`;
    const fix = `Give every control-plane host the same ${path}, with each key that has ever been used.`;
    return finding({ code: 'ca-mismatch', subject: 'kubernetes', hosts: differing, message, fix });
  }
  const covered = rulesIn(holders[0]!.text).flatMap(({ resources = [] }) => resources);
  if (isDeepStrictEqual(new Set(covered), new Set(spec.settings.kube_encryption_resources))) return undefined;
  return finding({
    code: 'setting-fixed',
    message: `kube_encryption_resources differs from ${path}, which covers ${listNames(covered) || 'nothing'}`,
    fix: 'Make the two agree. tsprov never rewrites that file: edit it on every control-plane host.',
    source: spec.source('kube_encryption_resources'),
  });
}

async function findCiphertext({ kv }: Etcd3): Promise<boolean> {
  for (let key = Buffer.from('/registry/'); ;) {
    const { kvs, more } = await kv.range({ key, range_end: Buffer.from('/registry0'), limit: OBJECTS_AT_ONCE });
    if (kvs.some(({ value }) => value.toString('latin1', 0, 8) === 'k8s:enc:')) return true;
    if (!more) return false;
    key = Buffer.concat([kvs.at(-1)!.key, Buffer.of(0)]);
  }
}

/** Undefined if no member answers. It reads all of etcd, so it is asked only when a key is to be made or given up. */
async function holdsCiphertext({ etcdHosts }: Cluster): Promise<boolean | undefined> {
  for (const host of etcdHosts.filter(({ survey }) => survey.installed.etcd)) {
    const found = await withEtcd(host, { timeoutMs: PAGE_TIMEOUT_MS }, findCiphertext).catch(() => undefined);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Without this key the Secrets in etcd are lost, so it is made once, and only copied after that. */
export async function inspectEncryptionKey(cluster: Cluster): Promise<Change> {
  const { settings } = cluster;
  const [path, manifest] = [encryptionFile(settings), manifestPath('kube-apiserver')];
  const copies = await Promise.all(
    cluster.controlPlanes.map(async ({ name, remote }): Promise<KeyCopy> => {
      const files = await readFiles(remote, [path, manifest]);
      return { name, text: files.get(path), isUsed: files.get(manifest)?.includes(`--${FLAG}=${path}`) ?? false };
    }),
  );
  const held = copies.find(({ text }) => text)?.text;
  const isWanted = settings.kube_encrypt_secret_data;
  const supplied = isWanted && !held ? suppliedFile(settings.tsprov_pki_dir, SUPPLIED_ENCRYPTION_KEY) : undefined;
  const existing = supplied ? readTextFile(supplied) : held;
  const known = supplied ? [{ name: supplied, text: existing, isUsed: false }] : copies;
  const isGivenUp = !isWanted && copies.some(({ isUsed }) => isUsed);
  const hasCiphertext = (isGivenUp || (isWanted && !existing)) && ((await holdsCiphertext(cluster)) ?? isGivenUp);
  const refusal = encryptionRefusal(cluster, known, hasCiphertext);
  if (refusal) throw new FindingsError([refusal]);
  const writable = namesOf(chosen(cluster.controlPlanes));
  const lacking = copies.filter(({ name, text }) => isWanted && !text && writable.includes(name));
  return {
    steps: lacking.map(({ name }) => `${existing ? 'copy' : 'create'} the encryption key on ${name}`),
    files: lacking.map(({ name }) => ({ host: name, path, content: existing })),
    async apply(target) {
      const content = existing ?? newEncryptionConfiguration(settings);
      for (const { name } of lacking) await writeFiles(hostNamed(target, name), [{ path, content, mode: '0600' }]);
    },
  };
}
