import { existsSync, readFileSync } from 'node:fs';
import ssh2, { type AnyAuthMethod, type BaseAgent, type ParsedKey } from 'ssh2';
import type { SshConfig } from './config.js';
import type { Hop } from './hop.js';
import { agentKeys, isCertificateOrSecurityKey, type Keyring } from './keyring.js';
import { fingerprint } from './known-hosts.js';

export function identityFiles(config: SshConfig): string[] {
  return config.all('identityfile').map((path) => config.expandPath(path));
}

export function agentSocket(config: SshConfig): string | undefined {
  const setting = config.has('identityagent') ? config.get('identityagent') : 'SSH_AUTH_SOCK';
  if (setting === undefined) return undefined;
  const variable = setting === 'SSH_AUTH_SOCK' ? setting : /^\$(\w+)$/.exec(setting)?.[1];
  return (variable ? config.environment[variable] : config.expandPath(setting)) || undefined;
}

/** What one login can offer, best first, with a record of it for the finding if nothing is accepted. */
export class Credentials {
  readonly tried: string[] = [];
  readonly notes: string[] = [];
  /** Set on meeting a key that only the system's ssh can use. */
  hasForeignKeys = false;
  /** The methods that the server allows; unknown until it has refused something. */
  allowed: readonly string[] | undefined;
  maySendPassword = true;
  private readonly refusedKeys = new Set<string>();

  constructor(
    private readonly hop: Hop,
    private readonly keyring: Keyring,
  ) {}

  async *methods(): AsyncGenerator<AnyAuthMethod, void> {
    const { config } = this.hop;
    const files = this.allows('publickey', 'pubkeyauthentication') ? identityFiles(config) : undefined;
    if (files) {
      for (const path of files) yield* this.fromFile(path);
      yield* this.fromAgent(files);
    }
    yield* this.fromPassword();
    for (const path of files ?? []) yield* this.fromEncryptedFile(path);
    if (!this.allowed) yield { type: 'none', username: config.user };
  }

  private allows(method: string, option: string): boolean {
    const { config } = this.hop;
    const preferred = config.get('preferredauthentications')?.split(',');
    return config.isOn(option) && (preferred?.includes(method) ?? true) && (this.allowed?.includes(method) ?? true);
  }

  private *fromFile(path: string): Generator<AnyAuthMethod> {
    const file = this.keyring.load(path);
    if (file.state === 'ready') yield* this.offer(path, file.key);
    else if (file.state === 'foreign') this.hasForeignKeys = true;
    else if (
      file.state === 'unreadable' &&
      !(file.isMissing && /\/\.ssh\/id_(rsa|dsa|xmss|ecdsa|ed25519)(_sk)?$/.test(path))
    ) {
      this.tried.push(`${path} (${file.problem})`);
    }
  }

  private async *fromEncryptedFile(path: string): AsyncGenerator<AnyAuthMethod> {
    if (this.keyring.load(path).state !== 'encrypted' || this.refusedKeys.has(publicHalf(path) ?? '')) return;
    if (!this.allows('publickey', 'pubkeyauthentication')) return;
    const passphrase = this.hop.passphrase ?? (await this.keyring.passphraseFor(path));
    const file = this.keyring.load(path, passphrase);
    if (file.state === 'ready') yield* this.offer(path, file.key);
    else if (file.state === 'foreign') this.hasForeignKeys = true;
    else {
      this.tried.push(`${path} (${passphrase === undefined ? 'needs a passphrase' : 'wrong passphrase'})`);
      this.notes.push(`${path} is encrypted: load it with ssh-add, or set ansible_ssh_private_key_passphrase`);
    }
  }

  private *offer(path: string, key: ParsedKey): Generator<AnyAuthMethod> {
    if (this.isNew(key.getPublicSSH(), path)) yield { type: 'publickey', username: this.hop.config.user, key };
  }

  private async *fromAgent(files: readonly string[]): AsyncGenerator<AnyAuthMethod> {
    const { config } = this.hop;
    const socket = agentSocket(config);
    if (socket === undefined) return;
    const held = await agentKeys(socket);
    const named = new Set(files.map(publicHalf));
    const isNamed = (key: Buffer): boolean => named.has(fingerprint(key));
    const others = config.isOn('identitiesonly') ? [] : held.filter((key) => !isNamed(key));
    if (held.some(isCertificateOrSecurityKey)) this.hasForeignKeys = true;
    for (const blob of [...held.filter(isNamed), ...others]) {
      const key = ssh2.utils.parseKey(blob);
      if (key instanceof Error || !this.isNew(blob, "the agent's key")) continue;
      yield { type: 'agent', username: config.user, agent: agentWithOnly(key, socket) };
    }
  }

  private *fromPassword(): Generator<AnyAuthMethod> {
    const { password, config } = this.hop;
    if (password === undefined) return;
    if (!this.maySendPassword) {
      this.notes.push('the password was held back, because the host key has changed');
      return;
    }
    const username = config.user;
    if (!this.allowed) yield { type: 'none', username };
    // Only one of the two, so that a wrong password counts once towards a lockout.
    if (this.allows('password', 'passwordauthentication')) {
      this.tried.push('a password');
      yield { type: 'password', username, password };
    } else if (this.allows('keyboard-interactive', 'kbdinteractiveauthentication')) {
      this.tried.push('a password');
      yield {
        type: 'keyboard-interactive',
        username,
        prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
      };
    } else this.notes.push('the server or ssh_config allows no password');
  }

  private isNew(publicKey: Buffer, origin: string): boolean {
    const print = fingerprint(publicKey);
    if (this.refusedKeys.has(print) || !this.allows('publickey', 'pubkeyauthentication')) return false;
    this.refusedKeys.add(print);
    this.tried.push(`${origin} (${print})`);
    return true;
  }
}

/** The fingerprint of an identity file's public key, if that lies beside it or is the file itself. */
function publicHalf(path: string): string | undefined {
  const publicPath = path.endsWith('.pub') ? path : `${path}.pub`;
  if (!existsSync(publicPath)) return undefined;
  return fingerprint(Buffer.from(readFileSync(publicPath, 'utf8').split(/\s+/)[1] ?? '', 'base64'));
}

/** ssh2 would offer all of an agent's keys, in the agent's order. */
function agentWithOnly(key: ParsedKey, socket: string): BaseAgent {
  const agent = new ssh2.OpenSSHAgent(socket);
  agent.getIdentities = (done) => done(null, [key]);
  return agent;
}
