import { InputError } from '../../core/errors.js';
import type { SourcePosition } from '../../core/source.js';

/** What a vault text holds, taken out of its two layers of hexadecimal. */
export interface Envelope {
  readonly id: string | undefined;
  readonly salt: Buffer;
  readonly signature: Buffer;
  readonly ciphertext: Buffer;
}

const HEADER = /^\$ANSIBLE_VAULT;\s*[\d.]+\s*;\s*(?<cipher>[^;\s]+)\s*(?:;(?<id>.*))?$/;
const HEX = /^[\da-f]*$/i;

export function isVaultText(content: string | Buffer): boolean {
  const start = typeof content === 'string' ? content : content.toString('utf8', 0, 32);
  return /^\ufeff?\$ANSIBLE_VAULT;/.test(start);
}

export function readEnvelope(content: string | Buffer, position: SourcePosition | undefined): Envelope {
  const [header = '', ...lines] = content
    .toString()
    .trim()
    .split(/\r\n?|\n/);
  const { cipher, id } = HEADER.exec(header)?.groups ?? {};
  if (cipher === undefined) {
    const fix = 'It must start with a line such as $ANSIBLE_VAULT;1.1;AES256. In YAML, write "!vault |" before it.';
    throw new InputError('This is not vault-encrypted data', { position, fix });
  }
  if (cipher !== 'AES256') {
    throw new InputError(`The vault cipher ${cipher} is not supported`, { position, fix: 'Encrypt it with AES256.' });
  }
  const damaged = (detail = ''): InputError =>
    new InputError(`The vault data is damaged or cut short${detail}`, {
      position,
      fix: 'Restore it from a good copy.',
    });
  const fromHex = (text: string): Buffer => {
    if (text.length % 2 === 0 && HEX.test(text)) return Buffer.from(text, 'hex');
    const cause = text.length % 2 === 0 ? 'Non-hexadecimal digit found' : 'Odd-length string';
    throw damaged(` (Vault format unhexlify error: ${cause})`);
  };
  const inner = fromHex(lines.join('').replace(/\s/g, '')).toString('latin1');
  const [salt, signature, ciphertext] = inner.split('\n', 3).map(fromHex);
  if (!salt?.length || signature?.length !== 32 || !ciphertext?.length || ciphertext.length % 16 !== 0) throw damaged();
  return { id: id?.trim(), salt, signature, ciphertext };
}

export function writeEnvelope({ id, salt, signature, ciphertext }: Envelope): string {
  const header = id === undefined ? '$ANSIBLE_VAULT;1.1;AES256' : `$ANSIBLE_VAULT;1.2;AES256;${id}`;
  const inner = [salt, signature, ciphertext].map((part) => part.toString('hex')).join('\n');
  return `${header}\n${Buffer.from(inner)
    .toString('hex')
    .replace(/.{1,80}/g, '$&\n')}`;
}
