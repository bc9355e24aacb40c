import { unescape } from 'node:querystring';
import { InputError } from '../../core/errors.js';
import { expandHome, isFile, isFolder } from '../../core/local-paths.js';
import type { SourcePosition } from '../../core/source.js';
import { Fields, type Located } from '../../playbook/fields.js';
import { versionText } from '../data-files.js';
import { isWebAddress } from '../fetch.js';
import { withoutLogins } from '../session.js';
import { parseRange, type VersionRange } from './ranges.js';

const TYPES = ['galaxy', 'git', 'url', 'file', 'dir', 'subdirs'];
const KEYS = new Set(['name', 'version', 'source', 'type', 'signatures']);

export type CollectionRequest = { readonly position: SourcePosition | undefined } & (
  | { readonly kind: 'galaxy'; readonly name: string; readonly range: VersionRange; readonly server?: string }
  | { readonly kind: 'git'; readonly location: string; readonly subfolder: string; readonly version?: string }
  | { readonly kind: 'url' | 'path'; readonly location: string; readonly range: VersionRange }
);

interface Written {
  readonly name: string;
  readonly version?: string | undefined;
  readonly source?: string | undefined;
  readonly type?: string | undefined;
}

export function isCollectionName(text: string): boolean {
  return /^[A-Za-z_]\w*\.[A-Za-z_]\w*$/.test(text);
}

export function collectionRequest(entry: Located): CollectionRequest {
  if (typeof entry.value === 'string') return collectionRequestFrom({ name: entry.value }, entry.position);
  const fields = new Fields(entry, 'a collection');
  fields.allowOnly(KEYS);
  if (fields.items('signatures', 'signatures').length > 0) {
    throw fields.error('signatures', 'tsprov does not check signatures', 'Remove them, or use ansible-galaxy.');
  }
  const [source, type] = [fields.text('source'), fields.text('type')];
  if (type !== undefined && !TYPES.includes(type)) {
    throw fields.error('type', `'${type}' is no type of source`, `Choose one of ${TYPES.join(', ')}.`);
  }
  const name = fields.text('name') ?? source;
  if (name === undefined) throw fields.error('name', 'This collection has no name', 'Give it a name or a source.');
  return collectionRequestFrom({ name, source, type, version: versionText(fields) }, entry.position);
}

/** The name may be `NAMESPACE.NAME[:RANGE]`, `git+URL[#FOLDER][,VERSION]`, a URL or a path. */
export function collectionRequestFrom(written: Written, position?: SourcePosition): CollectionRequest {
  const { type, source } = written;
  const rangeOf = (text = '*'): VersionRange => {
    const range = parseRange(text);
    if (range) return range;
    const fix = 'Write a version such as 1.2.0, or a range such as ">=1.2.0,<2.0.0".';
    throw new InputError(`'${text}' is no range of versions`, { position, fix });
  };
  const [, name = '', inlineRange] = /^([\w.]+)(?::|(?=[<>=!])|$)(.+)?$/.exec(written.name.trim()) ?? [];
  const isNamed = isCollectionName(name);
  const isArchive = /\.(tgz|tar)$/.test(name) && isFile(name);
  if (isNamed && (type === 'galaxy' || (type === undefined && !isArchive && !isGit(source ?? '')))) {
    const range = rangeOf(written.version ?? inlineRange);
    return { kind: 'galaxy', name, range, ...(source && { server: source }), position };
  }

  const location = (isNamed ? source : undefined) ?? written.name.trim();
  if (type === 'git' || (type === undefined && isGit(location))) {
    const [, repository = '', subfolder = '', inline] = /^(?:git\+)?([^#,]*)(?:#([^,]*))?(?:,(.*))?$/s.exec(location)!;
    const version = inline || (written.version === '*' ? undefined : written.version);
    return { kind: 'git', location: repository, subfolder, ...(version && { version }), position };
  }
  if (isWebAddress(location)) return { kind: 'url', location, range: rangeOf(written.version), position };
  const path = location.startsWith('file:///') ? unescape(location.slice('file://'.length)) : expandHome(location);
  if (isFile(path) || isFolder(path))
    return { kind: 'path', location: path, range: rangeOf(written.version), position };
  throw new InputError(`'${withoutLogins(location)}' is neither the name of a collection nor a path that exists`, {
    position,
    fix: 'Write NAMESPACE.NAME, a URL, git+ before a repository, or a path from the working folder.',
  });
}

function isGit(location: string): boolean {
  return /^git[+@]/.test(location);
}
