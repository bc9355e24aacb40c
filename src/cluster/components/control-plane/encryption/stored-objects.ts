// How etcd holds the objects, and having the API server store them anew.
import type { Etcd3 } from 'etcd3';
import PQueue from 'p-queue';
import { FindingsError, messageOf } from '../../../../core/errors.js';
import { finding } from '../../../../core/findings.js';
import type { Cluster } from '../../../hosts/cluster.js';
import { whoseDataHolds } from '../../../hosts/member-data.js';
import { allFinished } from '../../../hosts/wait.js';
import { NOT_FOUND, unlessStatus, type KubeClient } from '../../../kube-api/client.js';
import { versionPath } from '../../../../modules/kubernetes/api/version-path.js';
import { namesOf } from '../../../spec/spec.js';
import { withEtcd } from '../../etcd/client.js';
import { coveredResources, keyUseFor, type KeyUse } from './configuration.js';

export const DEFAULT_ETCD_PREFIX = '/registry';

const CIPHERTEXT = 'k8s:enc:';
const OBJECTS_AT_ONCE = 200;
const REWRITES_AT_ONCE = 8;
const PAGE_TIMEOUT_MS = 15_000;
const UNAVAILABLE = 503;
/** The built-in resources whose keys have another name. */
const KEY_NAMES = new Map([
  ['services', 'services/specs'],
  ['endpoints', 'services/endpoints'],
  ['nodes', 'minions'],
  ['ingresses', 'ingress'],
  ['replicationcontrollers', 'controllers'],
]);

/** Where etcd and the API have the objects of one resource. */
export interface Collection {
  readonly keyPrefix: string;
  readonly apiVersion: string;
  readonly plural: string;
}

interface Group {
  readonly name: string;
  readonly versions: readonly { readonly groupVersion: string }[];
}

/** Below etcd's prefix. A group under k8s.io may be built in or not. */
export function keyFolders(group: string, plural: string): string[] {
  const builtIn = KEY_NAMES.get(plural) ?? plural;
  if (!group.includes('.')) return [builtIn];
  return [`${group}/${plural}`, ...(group.endsWith('.k8s.io') ? [builtIn] : [])];
}

/** The stored resources that a server with this file uses the key on in that way. */
export async function collectionsOf(api: KubeClient, text: string, use: KeyUse, prefix: string): Promise<Collection[]> {
  const named = new Set(coveredResources(text).map((name) => name.split('.').slice(1).join('.')));
  const isCoreOnly = named.size === 1 && named.has('');
  const others = isCoreOnly ? [] : (await api.send<{ groups: Group[] }>('GET', '/apis')).groups;
  const groups = [{ name: '', versions: [{ groupVersion: 'v1' }] }, ...others].filter(
    // That group is another view of the core group's events.
    ({ name }) => (named.has(name) || named.has('*')) && name !== 'events.k8s.io',
  );
  const list = async (group: string, apiVersion: string): Promise<Collection[]> => {
    const served = await api
      .send<{ resources: { name: string; verbs: string[] }[] | null }>('GET', versionPath(apiVersion))
      // Only a group that another server adds can be away, and that stores its own objects.
      .catch(unlessStatus(UNAVAILABLE));
    return (served?.resources ?? [])
      .filter(({ name, verbs }) => !name.includes('/') && verbs.includes('patch'))
      .filter(({ name }) => keyUseFor(text, group, name) === use)
      .flatMap(({ name: plural }) =>
        keyFolders(group, plural).map((folder) => ({ keyPrefix: `${prefix}/${folder}/`, apiVersion, plural })),
      );
  };
  const all = await Promise.all(
    groups.flatMap(({ name, versions }) => versions.map((v) => list(name, v.groupVersion))),
  );
  // A group's preferred version comes first, and so wins.
  return [
    ...new Map(
      all
        .flat()
        .reverse()
        .map((collection) => [collection.keyPrefix, collection]),
    ).values(),
  ];
}

/** The first key after all that start so. */
function endOf(prefix: string): Buffer {
  const end = Buffer.from(prefix);
  end[end.length - 1]! += 1;
  return end;
}

/** The keys whose values a server with that use of the key would store otherwise. */
export async function staleKeys({ kv }: Etcd3, prefix: string, use: KeyUse): Promise<string[]> {
  const range = { key: Buffer.from(prefix), range_end: endOf(prefix) };
  // etcd compares every value by itself, so none has to travel while all are encrypted.
  const compare = [
    { ...range, target: 'Value', result: 'Greater', value: Buffer.from(CIPHERTEXT) },
    { ...range, target: 'Value', result: 'Less', value: endOf(CIPHERTEXT) },
  ] as const;
  if (use === 'writes' && (await kv.txn({ compare: [...compare] })).succeeded) return [];
  const stale: string[] = [];
  for (let { key } = range; ;) {
    const { kvs, more } = await kv.range({ ...range, key, limit: OBJECTS_AT_ONCE });
    for (const each of kvs) {
      const isEncrypted = each.value.toString('latin1', 0, CIPHERTEXT.length) === CIPHERTEXT;
      if (isEncrypted !== (use === 'writes')) stale.push(each.key.toString());
    }
    if (!more) return stale;
    key = Buffer.concat([kvs.at(-1)!.key, Buffer.of(0)]);
  }
}

/** Those keys under each prefix, from the first member that answers. */
export async function findStaleKeys(cluster: Cluster, prefixes: readonly string[], use: KeyUse): Promise<string[][]> {
  const { etcdHosts, signal } = cluster;
  const evidence: string[] = [];
  for (const host of etcdHosts) {
    try {
      return await withEtcd(host, { timeoutMs: PAGE_TIMEOUT_MS, signal }, async (client) => {
        const found: string[][] = [];
        for (const prefix of prefixes) found.push(await staleKeys(client, prefix, use));
        return found;
      });
    } catch (error) {
      signal.throwIfAborted();
      evidence.push(`${host.name}: ${messageOf(error)}`);
    }
  }
  const message = 'no member of etcd could be asked which objects are encrypted';
  const fix = 'Mend the cause shown and run the same command again.';
  throw new FindingsError([finding({ code: 'command-failed', hosts: namesOf(etcdHosts), message, evidence, fix })]);
}

/** If no member answers, their files tell. It reads all of etcd, so it is asked only when a key is to be made. */
export async function holdsCiphertext(cluster: Cluster): Promise<boolean> {
  const etcdHosts = cluster.etcdHosts.filter(({ survey }) => survey.installed.etcd);
  try {
    return (await findStaleKeys({ ...cluster, etcdHosts }, [`${DEFAULT_ETCD_PREFIX}/`], 'reads')).flat().length > 0;
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    return (await whoseDataHolds(etcdHosts, CIPHERTEXT)).length > 0;
  }
}

export function objectPath({ keyPrefix, apiVersion, plural }: Collection, key: string): string {
  const [name, namespace] = key.slice(keyPrefix.length).split('/').map(encodeURIComponent).reverse();
  return `${versionPath(apiVersion)}${namespace ? `/namespaces/${namespace}` : ''}/${plural}/${name}`;
}

/** An empty patch changes nothing and loses no race, but the server stores an object anew that it would store otherwise. */
export async function rewriteObjects(api: KubeClient, paths: readonly string[]): Promise<void> {
  const queue = new PQueue({ concurrency: REWRITES_AT_ONCE });
  let hasFailed = false;
  const rewrite = async (path: string): Promise<void> => {
    if (hasFailed) return;
    try {
      await api.patch(path, {}).catch(unlessStatus(NOT_FOUND));
    } catch (error) {
      hasFailed = true;
      throw error;
    }
  };
  await allFinished(paths.map((path) => queue.add(() => rewrite(path))));
}
