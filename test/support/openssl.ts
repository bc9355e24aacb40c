import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { $ } from 'zx/core';
import { needProgram } from './programs.js';

export interface Files {
  readonly certificate: string;
  readonly key: string;
}

export interface Request {
  readonly subject: string;
  /** Self-signed without one. */
  readonly signer?: Files;
  readonly extensions: readonly string[];
  readonly keyType?: 'rsa' | 'ecdsa';
}

export const AS_AUTHORITY = ['basicConstraints=critical,CA:TRUE', 'keyUsage=critical,keyCertSign'];

/** `ca.pem` with `ca-key.pem`. */
export const etcdFiles = (base: string): Files => ({ certificate: `${base}.pem`, key: `${base}-key.pem` });

/** Makes a certificate as a user would, with OpenSSL. */
export async function certify(
  files: Files,
  { subject, signer, extensions, keyType = 'ecdsa' }: Request,
): Promise<Files> {
  await needProgram('openssl');
  mkdirSync(dirname(files.certificate), { recursive: true });
  const configuration = `${files.certificate}.cnf`;
  writeFileSync(configuration, '[req]\ndistinguished_name=name\n[name]\n');
  const newKey = keyType === 'rsa' ? ['rsa:2048'] : ['ec', '-pkeyopt', 'ec_paramgen_curve:P-384'];
  const signing = signer ? ['-CA', signer.certificate, '-CAkey', signer.key] : [];
  await $({
    quiet: true,
  })`openssl req -x509 -config ${configuration} -nodes -days 90 -newkey ${newKey} -subj ${subject} ${signing} \
    ${extensions.flatMap((extension) => ['-addext', extension])} -keyout ${files.key} -out ${files.certificate}`;
  return files;
}
