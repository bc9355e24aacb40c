import { statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors.js';
import type { SourcePosition } from '../source.js';
import { readTextFile } from '../text-file.js';
import { expandPath, type ReadContext } from './setting.js';

export interface ConfigEntry {
  text: string;
  readonly position: SourcePosition;
}

const WORLD_WRITABLE = 0o002;

function isRegularFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first of ANSIBLE_CONFIG, ./ansible.cfg, ~/.ansible.cfg and /etc/ansible/ansible.cfg that exists. */
export function findConfigFile(context: ReadContext, warn: (message: string) => void): string | undefined {
  const named = context.env['ANSIBLE_CONFIG'];
  if (named) {
    const path = expandPath(named, context);
    const found = [path, join(path, 'ansible.cfg')].find(isRegularFile);
    if (found) return found;
  }
  const local = join(context.cwd, 'ansible.cfg');
  if (isRegularFile(local)) {
    if ((statSync(context.cwd).mode & WORLD_WRITABLE) === 0) return local;
    warn(`${local} is not read, because anyone may write to its folder. Name it in ANSIBLE_CONFIG to use it.`);
  }
  return [expandPath('~/.ansible.cfg', context), '/etc/ansible/ansible.cfg'].find(isRegularFile);
}

/** The entries of an ansible.cfg, by `section.key`. */
export function readConfigFile(file: string): Map<string, ConfigEntry> {
  const entries = new Map<string, ConfigEntry>();
  let section: string | undefined;
  let open: { entry: ConfigEntry; indent: number } | undefined;

  for (const [index, written] of readTextFile(file)
    .split(/\r\n?|\n/)
    .entries()) {
    const position = { file, line: index + 1 };
    const line = written.replace(/(^|\s);.*/, '').trim();
    if (line === '' || line.startsWith('#')) continue;

    const indent = written.search(/\S/);
    const header = /^\[(.+)\]/.exec(line);
    if (open && indent > open.indent) {
      open.entry.text += `\n${line}`;
    } else if (header) {
      [section, open] = [header[1], undefined];
    } else {
      const [key, text] = splitEntry(line, section, position);
      if (entries.has(key)) throw new InputError(`${key} is set twice`, { position, fix: 'Remove one of the two.' });
      open = { entry: { text, position }, indent };
      entries.set(key, open.entry);
    }
  }
  return entries;
}

function splitEntry(line: string, section: string | undefined, position: SourcePosition): [key: string, text: string] {
  const separator = line.search(/[=:]/);
  if (separator < 1) {
    throw new InputError('This line is neither a [section] nor a setting', { position, fix: 'Write name = value.' });
  }
  if (section === undefined) {
    throw new InputError('This setting is in no section', { position, fix: 'Put a line such as [defaults] above it.' });
  }
  return [`${section}.${line.slice(0, separator).trim().toLowerCase()}`, line.slice(separator + 1).trim()];
}
