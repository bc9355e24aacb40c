import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import ssh2, { type ParsedKey } from 'ssh2';
import { messageOf } from '../../core/errors.js';
import { timeoutSignal } from '../../core/wait-clock.js';
import { keyType } from './known-hosts.js';

export type KeyFile =
  | { readonly state: 'ready'; readonly key: ParsedKey }
  | { readonly state: 'encrypted' }
  /** PKCS#8, a security key, or the public half of a key that only an agent has. */
  | { readonly state: 'foreign' }
  | { readonly state: 'unreadable'; readonly problem: string; readonly isMissing: boolean };

const REQUEST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11]);
const AGENT_TIMEOUT_MS = 5000;

/** A run's private keys. Each is decrypted once, since that takes a third of a second. */
export class Keyring {
  private readonly parsed = new Map<string, KeyFile>();
  private readonly answers = new Map<string, Promise<string>>();
  private lastQuestion: Promise<unknown> = Promise.resolve();

  constructor(private readonly askPassphrase: ((keyFile: string) => Promise<string>) | undefined) {}

  load(path: string, passphrase?: string): KeyFile {
    let text: string;
    try {
      text = readFileSync(path, 'utf8').trim().replaceAll('\r\n', '\n');
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      return { state: 'unreadable', problem: isMissing ? 'no such file' : messageOf(error), isMissing };
    }
    const cacheKey = `${text}\0${passphrase ?? ''}`;
    let file = this.parsed.get(cacheKey);
    if (!file) this.parsed.set(cacheKey, (file = parse(text, passphrase)));
    return file;
  }

  /** Asks the user, once for each file and one question at a time. */
  passphraseFor(path: string): Promise<string> | undefined {
    const { askPassphrase } = this;
    if (askPassphrase && !this.answers.has(path)) {
      const answer = this.lastQuestion.then(() => askPassphrase(path));
      this.answers.set(path, answer);
      this.lastQuestion = answer;
    }
    return this.answers.get(path);
  }
}

function parse(text: string, passphrase: string | undefined): KeyFile {
  const key = ssh2.utils.parseKey(text, passphrase);
  if (!(key instanceof Error)) return key.isPrivateKey() ? { state: 'ready', key } : { state: 'foreign' };
  if (/passphrase/i.test(key.message)) return { state: 'encrypted' };
  if (/PRIVATE KEY|^\S+ AAAA/.test(text)) return { state: 'foreign' };
  return { state: 'unreadable', problem: 'not a private key', isMissing: false };
}

/** The public keys in an agent, those that ssh2 cannot use included; none if it does not answer. */
export async function agentKeys(socketPath: string): Promise<Buffer[]> {
  const socket = connect({ path: socketPath, signal: timeoutSignal(AGENT_TIMEOUT_MS) });
  socket.write(REQUEST_IDENTITIES);
  let reply = Buffer.alloc(0);
  try {
    for await (const chunk of socket) {
      reply = Buffer.concat([reply, chunk as Buffer]);
      if (reply.length >= 4 && reply.length >= 4 + reply.readUInt32BE(0)) break;
    }
    // After length, type and count, each key is followed by its comment.
    const fields: Buffer[] = [];
    for (let at = 9; at < reply.length; at += 4 + fields.at(-1)!.length) {
      fields.push(reply.subarray(at + 4, at + 4 + reply.readUInt32BE(at)));
    }
    return fields.filter((_, index) => index % 2 === 0);
  } catch {
    return [];
  }
}

export function isCertificateOrSecurityKey(key: Buffer): boolean {
  return /^sk-|-cert-v01@/.test(keyType(key));
}
