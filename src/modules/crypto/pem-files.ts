// The files that these modules read, and the one that each writes.
import { createPrivateKey, type KeyObject } from 'node:crypto';
import { posix } from 'node:path';
import { messageOf } from '../../core/errors.js';
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import type { HostReader } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { convergeAttributes, editTextFile } from '../support/converge-file.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { contentOf, entryOf, readPaths, type PathState } from '../support/read-path.js';
import { writeFile, type WriteOptions } from '../support/write-file.js';

const LARGEST_FILE = 2 ** 24;

export const keyFileArguments = {
  path: { type: 'path', required: true },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  force: { type: 'bool', default: false },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

export const pemFileArguments = {
  ...keyFileArguments,
  backup: { type: 'bool', default: false },
  return_content: { type: 'bool', default: false },
  select_crypto_backend: { type: 'str', default: 'auto', choices: ['auto', 'cryptography'] },
} as const satisfies ArgumentSpecs;

export const signingKeyArguments = {
  privatekey_path: { type: 'path' },
  privatekey_content: { type: 'str', secret: true },
  privatekey_passphrase: { type: 'str', secret: true },
} as const satisfies ArgumentSpecs;

/** Reads the file to be written, and the inputs that have a path, in one round trip. */
export async function readPemFiles(
  host: HostReader,
  { path, attributes }: Arguments<typeof keyFileArguments>,
  inputs: readonly (string | undefined)[] = [],
): Promise<[PathState, ...(PathState | undefined)[]]> {
  const paths = [path, ...inputs.filter((input) => input !== undefined)];
  const [own, ...others] = await readPaths(host, paths, { contentUpTo: LARGEST_FILE, flags: Boolean(attributes) });
  if (own!.missingFolders.length > 0)
    throw new ModuleFailure(`The directory ${posix.dirname(own!.path)} does not exist or the file is not a directory`);
  return [own!, ...inputs.map((input) => (input === undefined ? undefined : others.shift()))];
}

/** In check mode an earlier task may not have made an input yet. All that can be said then is that a change follows. */
export function awaitsInput({ checkMode }: ModuleContext, inputs: readonly (PathState | undefined)[]): boolean {
  return checkMode && inputs.some((file) => file && !file.targetStatus && !file.hidden);
}

export const textOf = (file: PathState): string | undefined => contentOf(file)?.toString();

/** Parses an input that is given as a file or as text. */
export function parseInput<T>(
  what: string,
  file: PathState | undefined,
  content: string | undefined,
  parse: (pem: string) => T,
): T {
  const text = file ? textOf(file) : content;
  if (text === undefined)
    throw new ModuleFailure(file ? `The ${what} ${file.path} does not exist` : `The task names no ${what}`);
  try {
    return parse(text);
  } catch (error) {
    throw new ModuleFailure(`Unable to read the ${what}${file ? ` ${file.path}` : ''}: ${messageOf(error)}`);
  }
}

/** Throws if the passphrase is wrong, missing, or given for a key that has none. */
export function openKey(pem: string, passphrase: string | undefined): KeyObject {
  const isLocked = /^(-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(pem);
  if (isLocked !== Boolean(passphrase))
    throw new Error(isLocked ? 'it needs a passphrase' : 'it is not protected with a passphrase');
  try {
    return createPrivateKey({ key: pem, ...(passphrase && { passphrase }) });
  } catch {
    throw new Error(isLocked ? 'the passphrase is wrong' : 'it is no private key in PEM');
  }
}

export function removePemFile(
  context: ModuleContext,
  { path, backup }: Arguments<typeof pemFileArguments>,
): Promise<Inspection> {
  return editTextFile(context, { path, backup }, () => undefined).then((plan) => ({
    ...plan,
    result: { filename: path },
  }));
}

export interface Replacement {
  readonly text: string;
  readonly result: PlainRecord;
}

/** Replaces the file with what `make` gives, or without it sees only to its attributes. No diff shows the content. */
export function convergePemFile(
  file: PathState,
  options: WriteOptions,
  make: (() => Replacement | Promise<Replacement>) | undefined,
): Inspection {
  const entry = entryOf(file, true);
  if (!make) return convergeAttributes(entry, options, () => ({}));
  return {
    async apply(host) {
      const { text, result } = await make();
      const { backupFile } = await writeFile(host, entry, Buffer.from(text), options);
      return { ...result, backup_file: backupFile };
    },
  };
}
