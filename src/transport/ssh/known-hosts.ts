import { createHash, createHmac, randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { fnmatch } from '../../values/fnmatch.js';

export interface KnownKey {
  readonly marker: '@cert-authority' | '@revoked' | undefined;
  readonly type: string;
  readonly key: Buffer;
  readonly file: string;
  readonly line: number;
}

/** As OpenSSH prints it. */
export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** The name at the start of a public key in SSH's wire format. */
export function keyType(key: Buffer): string {
  return key.length < 4 ? '' : key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

/** Whether `name` fits a list of ssh's patterns, which know `*`, `?` and a leading `!`. */
export function matchesPatterns(name: string, patterns: readonly string[]): boolean {
  // Brackets enclose a host with a port here, never a set of characters.
  const fits = (pattern: string): boolean =>
    /[*?]/.test(pattern) ? fnmatch(name, pattern.replaceAll('[', '[[]')) : name === pattern;
  return patterns.some(fits) && !patterns.some((pattern) => pattern.startsWith('!') && fits(pattern.slice(1)));
}

export function hashedName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

/** One known_hosts file, read again whenever it has changed. */
export class KnownHostsFile {
  private readonly byName = new Map<string, KnownKey[]>();
  private byRule: { readonly fits: (name: string) => boolean; readonly entry: KnownKey }[] = [];
  /** A hashed line costs an HMAC for each name that is tried, and a login asks several times. */
  private readonly ruledByName = new Map<string, KnownKey[]>();
  private stamp = '';
  private lineCount = 0;
  private endsInNewline = true;

  constructor(readonly path: string) {}

  find(name: string): KnownKey[] {
    this.refresh();
    const ruled = this.ruledByName.get(name) ?? this.byRule.filter(({ fits }) => fits(name)).map(({ entry }) => entry);
    this.ruledByName.set(name, ruled);
    return [...(this.byName.get(name) ?? []), ...ruled];
  }

  record(name: string, key: Buffer, hashed: boolean): void {
    this.refresh();
    const line = `${hashed ? hashedName(name, randomBytes(20)) : name} ${keyType(key)} ${key.toString('base64')}`;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    appendFileSync(this.path, `${this.endsInNewline ? '' : '\n'}${line}\n`, { mode: 0o600 });
    this.endsInNewline = true;
    // Indexed by its plain name, or a thousand new hosts would each hash their way through the others.
    this.index(line.replace(/^\S+/, () => name));
    this.stamp = this.currentStamp();
  }

  private currentStamp(): string {
    try {
      const { mtimeMs, size } = statSync(this.path);
      return `${mtimeMs} ${size}`;
    } catch {
      return '';
    }
  }

  private refresh(): void {
    const stamp = this.currentStamp();
    if (stamp === this.stamp) return;
    const text = stamp === '' ? '' : readFileSync(this.path, 'utf8');
    this.stamp = stamp;
    this.byName.clear();
    this.byRule = [];
    this.ruledByName.clear();
    this.lineCount = 0;
    this.endsInNewline = text === '' || text.endsWith('\n');
    if (text !== '') for (const line of text.replace(/\n$/, '').split('\n')) this.index(line);
  }

  private index(line: string): void {
    this.lineCount++;
    const fields = line.trim().split(/\s+/);
    const marker = fields[0] === '@cert-authority' || fields[0] === '@revoked' ? fields[0] : undefined;
    const [names, type, encoded] = marker ? fields.slice(1) : fields;
    if (!names || !type || !encoded || names.startsWith('#')) return;
    const key = Buffer.from(encoded, 'base64');
    if (keyType(key) !== type) return;
    const entry: KnownKey = { marker, type, key, file: this.path, line: this.lineCount };
    const patterns = names.toLowerCase().split(',');
    if (names.startsWith('|1|')) {
      const salt = Buffer.from(names.split('|')[2]!, 'base64');
      this.byRule.push({ fits: (name) => hashedName(name, salt) === names, entry });
    } else if (/[*?!]/.test(names)) {
      this.byRule.push({ fits: (name) => matchesPatterns(name, patterns), entry });
    } else {
      for (const name of patterns) this.byName.set(name, [...(this.byName.get(name) ?? []), entry]);
    }
  }
}
