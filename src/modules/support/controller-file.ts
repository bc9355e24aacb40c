import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { ModuleFailure } from '../../engine/module.js';
import type { ControllerFiles } from '../../template/templar.js';
import { NoVaultSecrets } from '../../values/vault-secrets.js';
import { digest } from './read-path.js';
import type { StreamedContent } from './write-file.js';

const STREAM_ABOVE = 2 ** 20;
const VAULT_HEADER = '$ANSIBLE_VAULT;';

export interface Digests {
  readonly sha1: string;
  readonly md5: string;
}

/** Finds a task's `src` in the role's or the playbook's `subfolder`. */
export function findControllerFile(files: ControllerFiles, subfolder: string, name: string): string {
  const path = files.find(subfolder, name);
  if (path !== undefined) return path;
  const folders = name.startsWith('/') ? [] : files.searchPath.flatMap((folder) => [`${folder}/${subfolder}`, folder]);
  const searched =
    folders.length > 0 ? `\nSearched in:${folders.map((folder) => `\n\t${folder}/${name}`).join('')}` : '';
  throw new ModuleFailure(
    `Could not find or access '${name}'${searched} on the Ansible Controller.\n` +
      'If the file is on the host, see the remote_src option',
  );
}

/** A small file or a vault file whole; any other as a stream. */
export async function controllerContent(
  files: ControllerFiles,
  path: string,
  decrypt: boolean,
): Promise<Buffer | StreamedContent> {
  const { size } = statSync(path);
  const large = size > STREAM_ABOVE;
  const start = large ? await buffer(createReadStream(path, { end: VAULT_HEADER.length })) : readFileSync(path);
  if (decrypt && start.toString('latin1', 0, VAULT_HEADER.length) === VAULT_HEADER) return decrypted(files, path);
  return large ? { size, open: () => createReadStream(path) } : start;
}

function decrypted(files: ControllerFiles, path: string): Buffer {
  try {
    return files.read(path);
  } catch (error) {
    if (!(error instanceof NoVaultSecrets)) throw error;
    throw new ModuleFailure(`A vault password or secret must be specified to decrypt ${path}`, { fix: error.fix });
  }
}

export async function digestsOf(content: Buffer | StreamedContent): Promise<Digests> {
  if (Buffer.isBuffer(content)) return { sha1: digest('sha1', content), md5: digest('md5', content) };
  const [sha1, md5] = [createHash('sha1'), createHash('md5')];
  for await (const chunk of content.open() as AsyncIterable<Buffer>) {
    sha1.update(chunk);
    md5.update(chunk);
  }
  return { sha1: sha1.digest('hex'), md5: md5.digest('hex') };
}
