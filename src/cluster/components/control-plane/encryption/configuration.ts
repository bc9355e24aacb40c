// The API server's EncryptionConfiguration. A rule's first provider writes, and all of them read.
import { randomBytes } from 'node:crypto';
import { yamlObject, yamlText } from '../../../spec/objects/yaml.js';
import type { ClusterSettings } from '../../../spec/variables.js';

const KEY_BYTES = 32;
const IDENTITY: Provider = { identity: {} };

/** What a server does with the key. One that only `reads` stores clear text. */
export type KeyUse = 'reads' | 'writes';

type Provider = Readonly<Record<string, { readonly keys?: readonly { name: string; secret: string }[] }>>;

interface Rule {
  readonly resources: readonly string[];
  readonly providers: readonly Provider[];
}

const isCipher = (provider: Provider): boolean => !('identity' in provider);
const encrypts = ({ providers }: Rule): boolean => isCipher(providers[0] ?? IDENTITY);

function rulesIn(text: string | undefined): Rule[] {
  const { resources: rules } = yamlObject<{ resources: Partial<Rule>[] }>(text);
  return (rules ?? []).map(({ resources = [], providers = [] }) => ({ resources, providers }));
}

export function newEncryptionConfiguration(settings: ClusterSettings): string {
  const key =
    settings.kube_encrypt_token === undefined ? randomBytes(KEY_BYTES) : Buffer.from(settings.kube_encrypt_token);
  const cipher = { [settings.kube_encryption_algorithm]: { keys: [{ name: 'key', secret: key.toString('base64') }] } };
  return yamlText({
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    resources: [{ resources: settings.kube_encryption_resources, providers: [cipher, IDENTITY] }],
  });
}

export function keyUseOf(text: string): KeyUse {
  return rulesIn(text).some(encrypts) ? 'writes' : 'reads';
}

/** The same keys in the order for that use, and able to read clear text. */
export function withKeyUse(text: string, use: KeyUse): string {
  if (keyUseOf(text) === use && readsClearText(text)) return text;
  const rules = rulesIn(text).map(({ resources, providers }) => {
    const ciphers = providers.filter(isCipher);
    return { resources, providers: use === 'writes' ? [...ciphers, IDENTITY] : [IDENTITY, ...ciphers] };
  });
  return yamlText({ ...yamlObject(text), resources: rules });
}

export function readsClearText(text: string): boolean {
  return rulesIn(text).every(({ providers }) => !providers.every(isCipher));
}

/** Equal for two copies that differ only in their use. */
export function keysIn(text: string): string {
  return JSON.stringify(rulesIn(text).map(({ resources, providers }) => [resources, providers.filter(isCipher)]));
}

export function coveredResources(text: string): string[] {
  return rulesIn(text).flatMap(({ resources }) => resources);
}

/** The one that writes, or that would. */
export function mainKey(text: string): { algorithm: string | undefined; secret: Buffer } {
  const ciphers = rulesIn(text).flatMap(({ providers }) => providers.filter(isCipher));
  const [algorithm, cipher] = Object.entries(ciphers[0] ?? {})[0] ?? [];
  return { algorithm, secret: Buffer.from(cipher?.keys?.[0]?.secret ?? '', 'base64') };
}

/** How a server with this file stores a resource; undefined if no rule names it. The core group is ''. */
export function keyUseFor(text: string, group: string, plural: string): KeyUse | undefined {
  const names = [`${plural}.${group}`, `*.${group}`, '*.*', ...(group ? [] : [plural])];
  const rule = rulesIn(text).find(({ resources }) => resources.some((name) => names.includes(name)));
  return rule && (encrypts(rule) ? 'writes' : 'reads');
}
