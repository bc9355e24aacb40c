import { randomBytes } from 'node:crypto';
import { words } from '../../support/system-tools.js';
import { hashedName, matchesPatterns } from '../../../transport/ssh/known-hosts.js';

export interface HostKeyLine {
  /** `@cert-authority`, `@revoked` or empty. */
  readonly marker: string;
  readonly hosts: string;
  readonly type: string;
  readonly key: string;
}

export function parseHostKey(line: string): HostKeyLine | undefined {
  const fields = words(line);
  const [marker = '', hosts, type, key] = fields[0]?.startsWith('@') ? fields : ['', ...fields];
  return hosts && type && key && !hosts.startsWith('#') ? { marker, hosts, type, key } : undefined;
}

export function namesHost({ hosts }: HostKeyLine, name: string): boolean {
  if (hosts.startsWith('|1|')) return hosts === hashedName(name, Buffer.from(hosts.split('|')[2]!, 'base64'));
  return matchesPatterns(name, hosts.toLowerCase().split(','));
}

function isHashed({ hosts }: HostKeyLine): boolean {
  return hosts.startsWith('|1|');
}

/** A key whose name is hashed and should not be, or the reverse, is written anew. */
function isSameKey(line: HostKeyLine, wanted: HostKeyLine, hash: boolean): boolean {
  return line.key === wanted.key && (hash || isHashed(wanted) ? isHashed(line) : line.hosts === wanted.hosts);
}

/** Adds a key in place of the host's other keys of that type. Authorities and revocations stand beside each other. */
export function withHostKey(lines: readonly string[], name: string, text: string, hash: boolean): string[] {
  const wanted = parseHostKey(text)!;
  const isRival = (entry: HostKeyLine | undefined): entry is HostKeyLine =>
    entry?.type === wanted.type && entry.marker === wanted.marker && namesHost(entry, name);
  if (lines.map(parseHostKey).some((entry) => isRival(entry) && isSameKey(entry, wanted, hash))) return [...lines];
  const kept = lines.filter((line) => wanted.marker !== '' || !isRival(parseHostKey(line)));
  return [...kept, hash ? text.replace(wanted.hosts, () => hashedName(name, randomBytes(20))) : text];
}

/** Removes one key, or all of the host's own. */
export function withoutHostKey(lines: readonly string[], name: string, only: HostKeyLine | undefined): string[] {
  return lines.filter((line) => {
    const entry = parseHostKey(line);
    if (!entry || !namesHost(entry, name)) return true;
    return only ? entry.key !== only.key || entry.marker !== only.marker : entry.marker !== '';
  });
}
