import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { expectText } from '../../values/callable.js';
import { accountEntries, joinPath, statusOf } from '../../values/paths.js';
import { toDict } from '../../values/plain.js';
import type { Dict } from '../../values/value.js';
import { defineLookup } from './define.js';

/** Relative paths in the order of a top-down walk: a folder's folders, its files, then what is in its folders. */
function walk(root: string, folder: string): string[] {
  const paths = readdirSync(joinPath(root, folder))
    .sort()
    .map((name) => joinPath(folder, name));
  const folders = paths.filter((path) => statusOf(joinPath(root, path))?.isDirectory());
  const walked = folders.filter((path) => !lstatSync(joinPath(root, path)).isSymbolicLink());
  return [...new Set([...folders, ...paths]), ...walked.flatMap((path) => walk(root, path))];
}

function accountName(database: 'passwd' | 'group', id: number): string | number {
  return accountEntries(database).find((fields) => fields[2] === String(id))?.[0] ?? id;
}

function describe(root: string, path: string): Dict | undefined {
  const fullPath = joinPath(root, path);
  const status = lstatSync(fullPath);
  const kind = status.isSymbolicLink()
    ? { state: 'link', src: readlinkSync(fullPath) }
    : (status.isDirectory() && { state: 'directory' }) || (status.isFile() && { state: 'file', src: fullPath });
  if (!kind) return undefined;
  const { uid, gid, size } = status;
  const mode = `0${(status.mode & 0o7777).toString(8).padStart(3, '0')}`;
  return toDict({
    root,
    path,
    ...kind,
    uid,
    gid,
    owner: accountName('passwd', uid),
    group: accountName('group', gid),
    mode,
    size,
  })
    .set('mtime', status.mtimeMs / 1000)
    .set('ctime', status.ctimeMs / 1000);
}

/** Where several trees have the same path, the first one wins. */
export const fileTree = defineLookup({}, (terms, _, { templar }) => {
  const entries = new Map<string, Dict | undefined>();
  for (const term of terms.map((value) => expectText(value, 'a folder'))) {
    const found = templar.files.find('files', term);
    if (found === undefined || !statusOf(found)?.isDirectory()) continue;
    const root = term.endsWith('/') ? joinPath(found, '') : found;
    for (const path of walk(root, '')) if (!entries.has(path)) entries.set(path, describe(root, path));
  }
  return [...entries.values()].filter((entry) => entry !== undefined);
});
