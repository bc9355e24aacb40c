// FILES.json lists a built collection's files with their sums, and MANIFEST.json has the sum of that list.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { InputError } from '../../core/errors.js';
import { isFile } from '../../core/local-paths.js';
import { valueAt } from '../../playbook/collections.js';
import { asList } from '../../playbook/fields.js';
import { dumpJson } from '../../values/json.js';
import { toDict, type PlainRecord } from '../../values/plain.js';
import type { Dict } from '../../values/value.js';
import { readData } from '../data-files.js';
import { textAt } from '../server.js';
import { MANIFEST } from './metadata.js';

const FILE_LIST = 'FILES.json';

export function sha256Of(file: string): string {
  return createHash('sha256').update(readFileSync(file)).digest('hex');
}

export function damaged(name: string, reason: string): InputError {
  const fix = 'Fetch it again. If that does not help, tell its publisher.';
  return new InputError(`${name} is damaged or was altered: ${reason}`, { fix });
}

/** Checks an unpacked collection against its own sums, and drops the files that they do not cover. */
export function verifyFiles(folder: string, name: string): void {
  const check = (path: string, sum: string | undefined): void => {
    if (path.split('/').includes('..') || !isFile(join(folder, path))) throw damaged(name, `${path} is missing`);
    if (sha256Of(join(folder, path)) !== sum) throw damaged(name, `Checksum mismatch for ${path}`);
  };
  if (!isFile(join(folder, MANIFEST))) {
    const fix =
      'Use an archive made by ansible-galaxy collection build, or name the folder or repository of the source.';
    throw new InputError(`${name} is no built collection: it has no ${MANIFEST}`, { fix });
  }
  check(FILE_LIST, textAt(readData(join(folder, MANIFEST)), 'file_manifest_file', 'chksum_sha256'));
  const listed = new Set([MANIFEST, FILE_LIST]);
  for (const entry of asList(valueAt(readData(join(folder, FILE_LIST)), 'files'))) {
    const path = posix.normalize(textAt(entry, 'name') ?? '.');
    if (textAt(entry, 'ftype') === 'file') check(path, textAt(entry, 'chksum_sha256'));
    listed.add(path);
  }
  const prune = (parent: string): void => {
    for (const entry of readdirSync(join(folder, parent), { withFileTypes: true })) {
      const path = posix.join(parent, entry.name);
      if (entry.isDirectory()) prune(path);
      else if (!listed.has(path)) rmSync(join(folder, path));
    }
  };
  prune('.');
}

/** Writes both files for a collection that was built from its source. */
export function writeManifest(folder: string, paths: readonly string[], info: Dict): void {
  const entryOf = (name: string): PlainRecord => {
    const sum = isFile(join(folder, name)) ? sha256Of(join(folder, name)) : null;
    return { name, ftype: sum ? 'file' : 'dir', chksum_type: sum && 'sha256', chksum_sha256: sum, format: 1 };
  };
  const write = (name: string, content: PlainRecord): void =>
    writeFileSync(join(folder, name), dumpJson(toDict({ ...content, format: 1 }), { indent: 1 }), { flag: 'wx' });
  write(FILE_LIST, { files: ['.', ...paths].map(entryOf) });
  write(MANIFEST, { collection_info: info, file_manifest_file: entryOf(FILE_LIST) });
}
