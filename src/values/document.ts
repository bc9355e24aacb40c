import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { trustedText, VaultString, type Value } from './value.js';
import { VaultSecrets } from './vault-secrets.js';

export const MAX_NESTING = 200;
/** Each takes up to 600 bytes with its positions, however short it is in the text. */
export const MAX_COLLECTIONS = 2_000_000;

/** How the text of a YAML or JSON document becomes values. */
export interface DocumentOptions {
  /** Named in errors. With it, the position of every key and item is recorded. */
  readonly file?: string | undefined;
  /** The user wrote this text, so Jinja in it is evaluated. Never set it for what a host returned. */
  readonly trusted?: boolean | undefined;
  readonly vault?: VaultSecrets | undefined;
  readonly warn?: ((message: string, position: SourcePosition) => void) | undefined;
}

export function textValue(text: string, position: SourcePosition, { trusted }: DocumentOptions): Value {
  return trusted ? trustedText(text, position) : text;
}

export function vaultValue(ciphertext: string, position: SourcePosition, { vault }: DocumentOptions): VaultString {
  let plaintext: string | undefined;
  const decrypt = (): string => (vault ?? new VaultSecrets()).decrypt(ciphertext, position).toString('utf8');
  return new VaultString(ciphertext, () => (plaintext ??= decrypt()));
}

export function nestedTooDeep(position: SourcePosition): InputError {
  return new InputError(`Values are nested deeper than the limit of ${MAX_NESTING} levels`, {
    position,
    fix: 'Flatten the data.',
  });
}

export class TooManyCollections extends InputError {}

/** Gives a function to call for each list and mapping of one text. */
export function collectionCounter(file: string = '<text>'): () => void {
  let count = 0;
  return () => {
    if (++count <= MAX_COLLECTIONS) return;
    const message = `The data has more than the limit of ${MAX_COLLECTIONS.toLocaleString('en-US')} lists and mappings`;
    throw new TooManyCollections(message, { position: { file }, fix: 'Split it into smaller files.' });
  };
}

/** Turns offsets in a text into lines and columns. */
export function positionFinder(text: string, file = '<text>'): (offset: number) => Required<SourcePosition> {
  const lineStarts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lineStarts.push(end + 1);
  return (offset) => {
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (lineStarts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: low + 1, column: offset - lineStarts[low]! + 1 };
  };
}

/** Warns of a key that is set twice, refuses it or says nothing, as `duplicate_dict_key` has it. */
export function onDuplicateKey(
  { duplicateDictKey }: { readonly duplicateDictKey: string },
  warn: NonNullable<DocumentOptions['warn']>,
): NonNullable<DocumentOptions['warn']> {
  return (message, position) => {
    if (duplicateDictKey === 'error') throw new InputError(message, { position, fix: 'Remove one of the two.' });
    if (duplicateDictKey === 'warn') warn(message, position);
  };
}
