// The stages that follow the control plane's own step, after which every API server can read the key.
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import {
  coveredResources,
  keyUseOf,
  newEncryptionConfiguration,
  withKeyUse,
  type KeyUse,
} from '../components/control-plane/encryption/configuration.js';
import { changeOfCopies } from '../components/control-plane/encryption/key.js';
import {
  isDecrypting,
  isUsersOwn,
  keepsKey,
  observeServers,
  unlistedServers,
  type ObservedServer,
} from '../components/control-plane/encryption/servers.js';
import { isWriter, namesKey, safeKeyUses } from '../components/control-plane/encryption/stages.js';
import {
  collectionsOf,
  DEFAULT_ETCD_PREFIX,
  findStaleKeys,
  objectPath,
  rewriteObjects,
} from '../components/control-plane/encryption/stored-objects.js';
import { encryptionFile } from '../components/control-plane/options.js';
import { NO_CHANGE, type Change, reportAsTaken } from '../hosts/change.js';
import { hostNamed, type Cluster } from '../hosts/cluster.js';
import { KubeClient, withApi } from '../kube-api/client.js';
import { listNames, namesOf, withHosts } from '../spec/spec.js';
import type { Supplies } from '../supply/supplies.js';
import { restartStep } from './describe.js';
import { inspectRollout } from './inspect.js';

const KEYS_SHOWN = 12;

/** In a plan: a server as the earlier steps would have left it. */
function foreseen(cluster: Cluster, server: ObservedServer): ObservedServer {
  if (!cluster.forecast || server.isHeld) return server;
  const path = encryptionFile(cluster.settings);
  const hasKey = cluster.settings.kube_encrypt_secret_data || keepsKey(cluster, hostNamed(cluster, server.name));
  const text = cluster.forecast.among(server.name, [path]).get(path) ?? server.text;
  return { ...server, text, state: hasKey ? 'loaded' : 'plain' };
}

function postponed(cluster: Cluster, until: string): Change {
  const work = cluster.settings.kube_encrypt_secret_data ? 'encrypted' : 'decrypted';
  cluster.emit({ type: 'notice', message: `The stored Secrets are not ${work} until ${until}.` });
  return NO_CHANGE;
}

const prefixOf = ({ etcdPrefix }: ObservedServer): string => (etcdPrefix ?? DEFAULT_ETCD_PREFIX).replace(/\/$/, '');

/** The API's paths of the objects that `server` would store otherwise. */
async function staleObjects(cluster: Cluster, server: ObservedServer, use: KeyUse): Promise<string[]> {
  const collections = await withApi(cluster, (api) => collectionsOf(api, server.text!, use, prefixOf(server)));
  const prefixes = collections.map(({ keyPrefix }) => keyPrefix);
  const keys = await findStaleKeys(cluster, prefixes, use);
  return collections.flatMap((collection, index) => keys[index]!.map((key) => objectPath(collection, key)));
}

async function mayHoldClearText(cluster: Cluster, writer: ObservedServer): Promise<boolean> {
  try {
    return (await staleObjects(cluster, writer, 'writes')).length > 0;
  } catch (error) {
    // In a plan, the certificate for asking etcd may be one that an earlier step would issue.
    if (cluster.forecast && error instanceof FindingsError) return true;
    throw error;
  }
}

async function rewrite(cluster: Cluster, server: ObservedServer, use: KeyUse): Promise<void> {
  const paths = await staleObjects(cluster, server, use);
  cluster.emit({ type: 'waiting', pending: `the API server on ${server.name} to store ${paths.length} objects anew` });
  const api = KubeClient.on(cluster, hostNamed(cluster, server.name));
  await rewriteObjects(api, paths).finally(() => api.close());
  // Before the key is given up, nothing at all may need it.
  const left = await (use === 'writes'
    ? staleObjects(cluster, server, use)
    : findStaleKeys(cluster, [`${prefixOf(server)}/`], use).then((keys) => keys.flat()));
  if (left.length === 0) return;
  const state = use === 'writes' ? 'in clear text' : 'encrypted';
  throw new FindingsError([
    finding({
      code: 'encryption-unfinished',
      message: `etcd still holds ${left.length === 1 ? 'an object' : `${left.length} objects`} ${state}`,
      evidence: left.slice(0, KEYS_SHOWN),
      fix: 'Change or delete each of them, and run apply again. Until then the API servers keep the key.',
    }),
  ]);
}

function restartOfServers(
  supplies: Supplies,
  due: readonly ObservedServer[],
  hostCount: number,
  reason: string,
): Change {
  return {
    steps: due.map(({ name }) => restartStep('control-plane', { what: 'kube-apiserver', reason }, name, hostCount - 1)),
    async apply(cluster) {
      if (due.length === 0) return;
      // No server keeps the key for having had it when the run began.
      const hosts = cluster.hosts.map((host) => ({
        ...host,
        survey: { ...host.survey, installed: { ...host.survey.installed, encryptionFile: undefined } },
      }));
      const now = { ...cluster, ...withHosts(cluster, hosts) };
      await (await inspectRollout(now, supplies, { parts: ['control-plane'], reason })).apply(now);
    },
  };
}

async function inspectEncrypting(
  cluster: Cluster,
  supplies: Supplies,
  servers: readonly ObservedServer[],
): Promise<Change> {
  const uses = safeKeyUses(true, servers, false);
  if ([...uses.values()].includes('reads')) {
    const hosts = namesOf(servers.filter(({ state }) => state !== 'loaded'));
    const message = `the API server on ${listNames(hosts)} does not run with the encryption key, so none may write with it`;
    throw new FindingsError([finding({ code: 'encryption-unfinished', hosts, message, fix: 'Run apply again.' })]);
  }
  const text = servers[0]!.text ?? newEncryptionConfiguration(cluster.settings);
  const writer = { ...servers[0]!, text: keyUseOf(text) === 'writes' ? text : withKeyUse(text, 'writes') };
  const readers = servers.filter((server) => !isWriter(server));
  if (readers.length === 0 && !(await mayHoldClearText(cluster, writer))) return NO_CHANGE;
  const copies = changeOfCopies(cluster, servers, uses, text);
  for (const { name } of readers) cluster.forecast?.noteRestart(name, ['control-plane']);
  const restarts = restartOfServers(supplies, readers, servers.length, 'it is to write with the key');
  const rewriting: Change = {
    steps: [`encrypt any ${listNames(coveredResources(text))} that etcd holds in clear text`],
    apply: (target) => rewrite(target, writer, 'writes'),
  };
  return {
    steps: [...copies.steps, ...restarts.steps, ...rewriting.steps],
    async apply(target) {
      await reportAsTaken(target, copies);
      await restarts.apply(target);
      await reportAsTaken(target, rewriting);
      return { steps: [] };
    },
  };
}

function decrypting(supplies: Supplies, readers: readonly ObservedServer[], hostCount: number): Change {
  const rewriting: Change = {
    steps: [`decrypt the ${listNames(coveredResources(readers[0]!.text!))} in etcd`],
    apply: (target) => rewrite(target, readers[0]!, 'reads'),
  };
  const restarts = restartOfServers(supplies, readers, hostCount, 'it no longer needs the key');
  return {
    steps: [...rewriting.steps, ...restarts.steps],
    async apply(target) {
      await reportAsTaken(target, rewriting);
      return restarts.apply(target).then(() => ({ steps: [] }));
    },
  };
}

/** Turning it on: all servers write with the key, and the objects are stored anew. Off: they are, and the key goes. */
export async function inspectEncryption(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const isWanted = cluster.settings.kube_encrypt_secret_data;
  const hadData = cluster.etcdHosts.some(({ survey }) => survey.installed.etcd);
  if (isWanted ? !hadData || isUsersOwn(cluster) : !isDecrypting(cluster)) return NO_CHANGE;
  // A plan can ask nothing of a control plane that is not there yet.
  if (cluster.forecast && !cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer)) return NO_CHANGE;
  const servers = (await observeServers(cluster)).map((server) => foreseen(cluster, server));
  const isRolled = isWanted ? servers.every(isWriter) : !servers.some(namesKey);
  if (servers.some(({ isHeld }) => isHeld))
    return isRolled ? NO_CHANGE : postponed(cluster, 'apply runs on all control-plane hosts');
  const unlisted = isRolled ? [] : await unlistedServers(cluster);
  if (unlisted?.length)
    return postponed(cluster, `the API server of ${listNames(unlisted)} is listed or removed, and apply runs again`);
  if (!unlisted) return postponed(cluster, 'an API server answers, and apply runs again');
  if (isWanted) return inspectEncrypting(cluster, supplies, servers);
  return isRolled ? NO_CHANGE : decrypting(supplies, servers.filter(namesKey), servers.length);
}
