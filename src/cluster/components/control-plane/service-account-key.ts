import { createPublicKey } from 'node:crypto';
import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import type { Change } from '../../hosts/change.js';
import { hostNamed, type Cluster } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { writeFiles } from '../../hosts/write.js';
import { keyPem } from '../../pki/certificates.js';
import { generateKey } from '../../pki/keys.js';
import { kubernetesKeyType } from '../../pki/key-type.js';
import { readKey, suppliedFile } from '../../pki/supplied.js';
import { splitByMajority } from '../../spec/majority.js';
import { listNames, namesOf } from '../../spec/spec.js';
import { earlierInstallation } from './trust.js';

export const SUPPLIED_SERVICE_ACCOUNT_KEY = 'kubernetes/sa.key';

export function serviceAccountKeyFile({ settings }: Cluster): string {
  return `${settings.kube_cert_dir}/sa.key`;
}

function publicKeyOf(copy?: { key: string | undefined; publicKey?: string | undefined }): string | undefined {
  return copy?.publicKey ?? (copy?.key && createPublicKey(copy.key).export({ type: 'spki', format: 'pem' }).toString());
}

/** Every API server signs and checks pods' tokens with one key, so it is guarded like a CA. */
export async function inspectServiceAccountKey(cluster: Cluster): Promise<Change> {
  const [keyPath, publicPath] = [serviceAccountKeyFile(cluster), `${cluster.settings.kube_cert_dir}/sa.pub`];
  const copies = await Promise.all(
    cluster.controlPlanes.map(async ({ name, remote, isHeld }) => {
      const files = await readFiles(remote, [keyPath, publicPath]);
      return { name, isHeld, key: files.get(keyPath), publicKey: files.get(publicPath) };
    }),
  );
  const holders = copies.filter(({ key }) => key);
  const differing = namesOf(splitByMajority(holders, ({ key }) => key!).minority);
  if (differing.length > 0) {
    const message = `the service-account key on ${listNames(differing)} differs from that on the other hosts`;
    const fix = `Move ${keyPath} and ${publicPath} aside on each host that has the wrong key.`;
    throw new FindingsError([finding({ code: 'ca-mismatch', subject: 'kubernetes', hosts: differing, message, fix })]);
  }
  const supplied = suppliedFile(cluster.settings.tsprov_pki_dir, SUPPLIED_SERVICE_ACCOUNT_KEY);
  const known = holders[0] ?? (supplied === undefined ? undefined : { key: readKey(supplied) });
  const dependants = known ? [] : await earlierInstallation(cluster);
  if (dependants.length > 0) {
    const message = `no control-plane host has ${keyPath}, which signed the tokens of this cluster`;
    const fix = `Put ${keyPath} back, or set tsprov_pki_dir to an export.`;
    throw new FindingsError([
      finding({ code: 'pki-files-missing', subject: 'kubernetes', hosts: namesOf(copies), message, fix }),
    ]);
  }
  const lacking = copies.filter(({ key, publicKey, isHeld }) => !isHeld && (!key || !publicKey));
  return {
    steps: lacking.map(({ name }) => `${known ? 'copy' : 'create'} the service-account key on ${name}`),
    files: lacking.map(({ name }) => ({ host: name, path: publicPath, content: publicKeyOf(known) })),
    async apply(writable) {
      const key = known?.key ?? keyPem(await generateKey(kubernetesKeyType(cluster.settings)));
      const publicKey = publicKeyOf(known ?? { key })!;
      for (const { name } of lacking) {
        await writeFiles(hostNamed(writable, name), [
          { path: keyPath, content: key, mode: '0600' },
          { path: publicPath, content: publicKey, mode: '0600' },
        ]);
      }
    },
  };
}
