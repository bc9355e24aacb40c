import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { AnsibleConfig } from '../../core/ansible-config.js';
import { InputError } from '../../core/errors.js';
import { readFileBytes } from '../../core/text-file.js';
import { encryptVault, isVaultText, type OpenedVault, type VaultSecret } from '../../values/vault-secrets.js';
import { replaceFile, shredding } from '../../values/vault/files.js';
import { askSecret } from '../terminal/secret-prompt.js';
import { editInEditor } from './editor.js';
import { VaultPasswords, type PasswordFlags } from './passwords.js';

export interface VaultCommandFlags extends PasswordFlags {
  readonly output?: string;
  readonly name?: string[];
  readonly stdinName?: string;
  readonly prompt?: boolean;
  readonly showInput?: boolean;
  readonly skipTtyCheck?: boolean;
}

const STANDARD_STREAM = '-';
const VALUE_MARGIN = ' '.repeat(10);

/** The subcommands. Those that take several files read all of them before they write the first. */
export class VaultActions {
  private readonly passwords: VaultPasswords;

  constructor(
    private readonly flags: VaultCommandFlags,
    private readonly config: AnsibleConfig,
  ) {
    this.passwords = new VaultPasswords(flags, config);
  }

  async create(file: string): Promise<void> {
    if (existsSync(file)) throw new InputError(`${file} exists`, { position: { file }, fix: 'Use "vault edit".' });
    if (!process.stdout.isTTY && !this.flags.skipTtyCheck) {
      throw new InputError('There is no terminal for the editor', { fix: 'Add --skip-tty-check if it needs none.' });
    }
    const secret = await this.passwords.forEncrypting();
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, this.seal(editInEditor(this.config.editor, file, Buffer.alloc(0)), secret));
  }

  async edit(files: readonly string[]): Promise<void> {
    const chosen = this.flags.encryptVaultId === undefined ? undefined : await this.passwords.forEncrypting();
    for (const [file, { plaintext, secret }] of await this.openAll(files)) {
      const edited = editInEditor(this.config.editor, file, plaintext);
      if (chosen || !edited.equals(plaintext))
        replaceFile(file, this.seal(edited, chosen ?? secret), { keepMode: true });
    }
  }

  async view(files: readonly string[]): Promise<void> {
    for (const { plaintext } of (await this.openAll(files)).values()) process.stdout.write(plaintext);
  }

  async decrypt(files: readonly string[]): Promise<void> {
    for (const [file, { plaintext }] of await this.openAll(this.inputs(files))) this.write(file, plaintext);
    confirm('Decryption successful');
  }

  async encrypt(files: readonly string[]): Promise<void> {
    const inputs = this.inputs(files);
    const secret = await this.passwords.forEncrypting();
    const sealed = new Map<string, string>();
    for (const file of inputs) {
      const content = await readInput(file);
      if (isVaultText(content)) {
        throw new InputError(`${file} is already encrypted`, {
          position: { file },
          fix: 'Use "vault rekey" or "vault edit".',
        });
      }
      sealed.set(file, this.seal(content, secret));
    }
    for (const [file, content] of sealed) shredding(file, () => this.write(file, content));
    confirm('Encryption successful');
  }

  async rekey(files: readonly string[]): Promise<void> {
    const opened = await this.openAll(files);
    const secret = await this.passwords.forRekeying();
    for (const [file, { plaintext }] of opened) replaceFile(file, this.seal(plaintext, secret), { keepMode: true });
    process.stderr.write('Rekey successful\n');
  }

  async encryptStrings(texts: readonly string[]): Promise<void> {
    const secret = await this.passwords.forEncrypting();
    const entries = (await this.stringsToEncrypt(texts)).map(([name, text]) => {
      if (text.length === 0) throw new InputError('The text to encrypt is empty', { fix: 'Give some text.' });
      const block = this.seal(text, secret).replace(/^(?=.)/gm, VALUE_MARGIN);
      return `${name ? `${name}: ` : ''}!vault |\n${block}`;
    });
    this.write(STANDARD_STREAM, entries.join(''));
    confirm('Encryption successful');
  }

  private async stringsToEncrypt(texts: readonly string[]): Promise<[name: string | undefined, text: Buffer][]> {
    const { prompt, showInput, stdinName, name: names = [] } = this.flags;
    const given = texts.filter((text) => text !== STANDARD_STREAM);
    const entries = given.map((text, index): [string | undefined, Buffer] => [names[index], Buffer.from(text)]);
    const nextName = names[given.length];
    if (prompt) {
      const name = nextName ?? (await askSecret('Variable name (enter for no name): ', { visible: true }));
      return [[name, Buffer.from(await askSecret('String to encrypt: ', { visible: showInput }))], ...entries];
    }
    if (given.length > 0 && given.length === texts.length && stdinName === undefined) return entries;
    return [[stdinName ?? nextName, await readInput(STANDARD_STREAM)], ...entries];
  }

  private inputs(files: readonly string[]): readonly string[] {
    if (files.length > 1 && this.flags.output !== undefined) {
      throw new InputError('--output takes one input file at most', { fix: 'Run the command once for each file.' });
    }
    return files.length > 0 ? files : [STANDARD_STREAM];
  }

  private async openAll(files: readonly string[]): Promise<Map<string, OpenedVault>> {
    const secrets = await this.passwords.forOpening();
    const opened = new Map<string, OpenedVault>();
    for (const file of files) opened.set(file, secrets.open(await readInput(file), { file }));
    return opened;
  }

  private seal(plaintext: Buffer, secret: VaultSecret): string {
    return encryptVault(plaintext, secret, this.config.vaultEncryptSalt);
  }

  private write(input: string, content: string | Buffer): void {
    const target = this.flags.output ?? input;
    if (target === STANDARD_STREAM) process.stdout.write(content);
    else replaceFile(target, content);
  }
}

async function readInput(file: string): Promise<Buffer> {
  if (file !== STANDARD_STREAM) return readFileBytes(file, Infinity);
  if (process.stdin.isTTY) process.stderr.write('Reading from stdin (Ctrl-D ends the input)\n');
  return buffer(process.stdin);
}

/** Silent in scripts, as ansible-vault is. */
function confirm(message: string): void {
  if (process.stdout.isTTY) process.stderr.write(`${message}\n`);
}
