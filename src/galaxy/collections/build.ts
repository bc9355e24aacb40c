import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { asList } from '../../playbook/fields.js';
import { fnmatch } from '../../values/fnmatch.js';
import { pyStr } from '../../values/text.js';
import type { Dict, Value } from '../../values/value.js';
import { isInside } from '../archive.js';
import type { Session } from '../session.js';
import { STAGING_PREFIX } from '../staging.js';
import { writeManifest } from './file-list.js';
import type { CollectionFolder } from './metadata.js';

const NEVER_PACKED = ['galaxy.yml', 'galaxy.yaml', 'MANIFEST.json', 'FILES.json', '*.pyc', '*.retry', 'tests/output'];
const TOOLS_FOLDERS = ['.git', '.hg', '.svn', '.bzr', 'CVS', '.tox', '__pycache__'];
const TEXT_KEYS = ['namespace', 'name', 'readme', 'description', 'license_file'];
const LINK_KEYS = ['repository', 'documentation', 'homepage', 'issues'];
const LIST_KEYS = ['authors', 'tags', 'license'];

/** Copies into a new folder the files that a build of the source would pack, and lists them. */
export function buildCollection(source: CollectionFolder, target: string, outputRoot: string, { emit }: Session): void {
  const { name, info } = source;
  const root = realpathSync(source.folder);
  const output = realpathSync(outputRoot);
  const warn = (message: string): void => emit({ type: 'warning', message: `${name}: ${message}` });
  if (info.has('manifest'))
    warn('the manifest directives of galaxy.yml have no effect, so more files may be installed');
  const ignored = [
    ...NEVER_PACKED,
    `${name.replace('.', '-')}-*.tar.gz`,
    ...asList(info.get('build_ignore')).map(pyStr),
  ];
  const paths: string[] = [];
  const copyFolder = (parent: string): void => {
    mkdirSync(join(target, parent));
    for (const entry of readdirSync(join(root, parent), { withFileTypes: true })) {
      const path = posix.join(parent, entry.name);
      const [from, to] = [join(root, path), join(target, path)];
      if (TOOLS_FOLDERS.includes(entry.name) || entry.name.startsWith(STAGING_PREFIX) || from === output) continue;
      if (ignored.some((pattern) => fnmatch(path, pattern))) continue;
      if (entry.isDirectory()) {
        paths.push(path);
        copyFolder(path);
      } else if (entry.isFile()) {
        paths.push(path);
        copyFileSync(from, to);
        chmodSync(to, statSync(from).mode & 0o100 ? 0o755 : 0o644);
      } else if (entry.isSymbolicLink() && existsSync(from) && isInside(realpathSync.native(from), root)) {
        paths.push(path);
        symlinkSync(relative(dirname(from), realpathSync.native(from)) || '.', to);
      } else {
        warn(`${path} is left out, as it is not a file of the collection or a link to one`);
      }
    }
  };
  copyFolder('.');
  writeManifest(target, paths, manifestInfo(source));
}

function manifestInfo({ info, version }: CollectionFolder): Dict {
  return new Map<Value, Value>([
    ...[...TEXT_KEYS, ...LINK_KEYS].map((key) => [key, info.text(key) || null] as const),
    ...LIST_KEYS.map((key): [Value, Value] => [key, asList(info.get(key))]),
    ['version', version],
    ['dependencies', info.get('dependencies') ?? new Map()],
  ]);
}
