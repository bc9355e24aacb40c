import { FindingsError } from '../../../../core/errors.js';
import { readTextFile } from '../../../../core/text-file.js';
import { NO_CHANGE, type Change } from '../../../hosts/change.js';
import { hostNamed, type Cluster } from '../../../hosts/cluster.js';
import { allFinished } from '../../../hosts/wait.js';
import { writeFiles } from '../../../hosts/write.js';
import { suppliedFile } from '../../../pki/supplied.js';
import { encryptionFile } from '../options.js';
import { keyUseOf, newEncryptionConfiguration, withKeyUse, type KeyUse } from './configuration.js';
import { isDecrypting, isUsersOwn, observeServers, unlistedServers } from './servers.js';
import { encryptionRefusal, isWriter, safeKeyUses, type Server } from './stages.js';
import { holdsCiphertext } from './stored-objects.js';

export const SUPPLIED_ENCRYPTION_KEY = 'kubernetes/secrets_encryption.yaml';

/** Undefined if the cluster has none yet. Throws what forbids going on. */
async function existingKey(cluster: Cluster, servers: readonly Server[]): Promise<string | undefined> {
  const held = servers.find(({ text }) => text)?.text;
  const file = held ? undefined : suppliedFile(cluster.settings.tsprov_pki_dir, SUPPLIED_ENCRYPTION_KEY);
  const supplied = file ? readTextFile(file) : undefined;
  const etcdHoldsCiphertext = !held && !supplied && (await holdsCiphertext(cluster));
  const refusal = encryptionRefusal(cluster, servers, { supplied, etcdHoldsCiphertext });
  if (refusal) throw new FindingsError([refusal]);
  return held ?? supplied;
}

function describeKeyUse(name: string, use: KeyUse): string {
  return `have the API server on ${name} ${use === 'writes' ? 'encrypt what it writes' : 'write clear text'}`;
}

/** Gives the hosts their copies for these uses. Each API server takes its own up when it next starts. */
export function changeOfCopies(
  { settings }: Cluster,
  servers: readonly Server[],
  uses: ReadonlyMap<string, KeyUse>,
  existing: string | undefined,
): Change {
  const [path, key] = [encryptionFile(settings), existing ?? newEncryptionConfiguration(settings)];
  const due = servers.flatMap(({ name, text, state }) => {
    const [use, copy] = [uses.get(name), text || key];
    if (!use) return [];
    // A copy that cannot read clear text stays so, unless its server has been writing that.
    const content = keyUseOf(copy) === use && state !== 'plain' ? copy : withKeyUse(copy, use);
    const arrival = `${existing ? 'copy' : 'create'} the encryption key on ${name}${use === 'reads' ? ', for reading only' : ''}`;
    return content === text ? [] : { name, content, step: text ? describeKeyUse(name, use) : arrival };
  });
  return {
    steps: due.map(({ step }) => step),
    files: due.map(({ name, content }) => ({ host: name, path, content })),
    async apply(target) {
      await allFinished(
        due.map(({ name, content }) => writeFiles(hostNamed(target, name), [{ path, content, mode: '0600' }])),
      );
    },
  };
}

/** Without this key the Secrets in etcd are lost, so it is made once, and only copied after that. */
export async function inspectEncryptionKey(cluster: Cluster): Promise<Change> {
  const isWanted = cluster.settings.kube_encrypt_secret_data;
  if (!isWanted && !isDecrypting(cluster)) return NO_CHANGE;
  const observed = await observeServers(cluster);
  // Where the inventory names another file, no server reads these copies.
  const servers = isUsersOwn(cluster) ? observed.map((server): Server => ({ ...server, state: 'absent' })) : observed;
  const existing = await existingKey(cluster, servers);
  // Servers that have all lost their copies go on as the export says.
  const isLost = servers.every(({ text }) => !text);
  const known = servers.map((server) => (isLost ? { ...server, text: existing } : server));
  const isStarting = isWanted && !known.every(isWriter) && servers.some(({ state }) => state !== 'absent');
  const hasOthers = isStarting && (await unlistedServers(cluster))?.length !== 0;
  return changeOfCopies(cluster, servers, safeKeyUses(isWanted, known, hasOthers), existing);
}
