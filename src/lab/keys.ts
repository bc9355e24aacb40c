import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runProgram } from './programs.js';

export interface KeyPair {
  readonly privateKey: string;
  readonly publicKey: string;
}

export function loginKeyFile(dir: string): string {
  return join(dir, 'keys', 'id_ed25519');
}

export function hostKeyFile(dir: string, host: string): string {
  return join(dir, 'keys', `${host}_host_ed25519`);
}

/** Reads a key pair, making it first if there is none. */
export async function keyPairAt(file: string): Promise<KeyPair> {
  if (!existsSync(file)) {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await runProgram(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', 'tsprov-lab', '-f', file]);
  }
  return { privateKey: await readFile(file, 'utf8'), publicKey: await readFile(`${file}.pub`, 'utf8') };
}
