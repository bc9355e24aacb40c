// Requests and certificates: a body, and a signature over it.
import { createPublicKey, sign, verify, type KeyObject } from 'node:crypto';
import { ModuleFailure } from '../../engine/module.js';
import {
  bytesOf,
  children,
  fromDer,
  fromPem,
  implicit,
  integer,
  oid,
  oidOf,
  primitive,
  sequence,
  set,
  toDer,
  toPem,
  Type,
  withTag,
  type Item,
} from './der.js';
import { decodeExtensions, encodeExtensions, type Extension } from './extensions.js';

const DIGESTS = ['sha1', 'sha224', 'sha256', 'sha384', 'sha512'];
const under = (arc: string, ...ends: (number | string)[]): string[] => ends.map((end) => `${arc}.${end}`);

/** By the kind of key, in the order of the digests. */
const ALGORITHMS: Readonly<Record<string, readonly string[]>> = {
  rsa: under('1.2.840.113549.1.1', 5, 14, 11, 12, 13),
  ec: under('1.2.840.10045.4', 1, '3.1', '3.2', '3.3', '3.4'),
  dsa: ['1.2.840.10040.4.3', ...under('2.16.840.1.101.3.4.3', 1, 2, 3, 4)],
};
/** These have a digest of their own. */
const EDWARDS: Readonly<Record<string, string>> = { ed25519: '1.3.101.112', ed448: '1.3.101.113' };

const EXTENSION_REQUEST = '1.2.840.113549.1.9.14';

export interface Signer {
  readonly algorithm: Item;
  seal(label: string, body: Item): string;
}

export function signerOf(key: KeyObject, digest: string): Signer {
  const kind = key.asymmetricKeyType ?? '';
  const id = EDWARDS[kind] ?? ALGORITHMS[kind]?.[DIGESTS.indexOf(digest)];
  if (!id)
    throw new ModuleFailure(
      ALGORITHMS[kind]
        ? `Unsupported digest "${digest}": use ${DIGESTS.join(', ')}`
        : `A key of type ${kind} cannot sign`,
    );
  const algorithm = sequence(oid(id), ...(kind === 'rsa' ? [primitive(Type.NULL, '')] : []));
  return {
    algorithm,
    seal(label, body) {
      const signature = sign(EDWARDS[kind] ? null : digest, toDer(body), key);
      return toPem(label, sequence(body, algorithm, primitive(Type.BITSTRING, `\0${signature.toString('binary')}`)));
    },
  };
}

export function publicKeyOf(key: KeyObject): Item {
  return fromDer(createPublicKey(key).export({ type: 'spki', format: 'der' }));
}

/** What a request asks for, and what a certificate states. */
export interface Identity {
  readonly subject: Item;
  readonly publicKey: Item;
  readonly extensions: readonly Extension[];
}

export interface Request extends Identity {
  /** Undefined for an algorithm that is not known here. */
  readonly isSignatureValid: boolean | undefined;
}

export function parseRequest(pem: string): Request {
  const [body, algorithm, signature] = children(fromPem('CERTIFICATE REQUEST', pem)) as [Item, Item, Item];
  const [, subject, publicKey, attributes] = children(body) as [Item, Item, Item, Item?];
  const asked = (attributes ? children(attributes) : []).map(children).find(([id]) => oidOf(id!) === EXTENSION_REQUEST);
  const key = createPublicKey({ key: toDer(publicKey), type: 'spki', format: 'der' });
  const [id, kind] = [oidOf(children(algorithm)[0]!), key.asymmetricKeyType ?? ''];
  const digest = EDWARDS[kind] === id ? null : DIGESTS[ALGORITHMS[kind]?.indexOf(id) ?? -1];
  return {
    subject,
    publicKey,
    extensions: decodeExtensions(asked && children(asked[1]!)[0]),
    isSignatureValid:
      digest === undefined ? undefined : verify(digest, toDer(body), key, bytesOf(signature).subarray(1)),
  };
}

export function requestPem({ subject, publicKey, extensions }: Identity, signer: Signer): string {
  const attributes = extensions.length > 0 ? [sequence(oid(EXTENSION_REQUEST), set(encodeExtensions(extensions)))] : [];
  return signer.seal('CERTIFICATE REQUEST', sequence(integer(0), subject, publicKey, implicit(0, attributes)));
}

export interface Certificate extends Identity {
  readonly issuer: Item;
  readonly validity: Item;
}

export function parseCertificate(pem: string): Certificate {
  const all = children(children(fromPem('CERTIFICATE', pem))[0]!);
  // The first version has no field that says so.
  const [, , issuer, validity, subject, publicKey] = all.slice(withTag(all, 0) ? 1 : 0) as [
    Item,
    Item,
    Item,
    Item,
    Item,
    Item,
  ];
  const extensions = withTag(all, 3);
  return { issuer, validity, subject, publicKey, extensions: decodeExtensions(extensions && children(extensions)[0]) };
}

/** Undefined for what is absent or damaged. */
export function parsedIfPossible<T>(parse: (pem: string) => T, pem: string | undefined): T | undefined {
  try {
    return pem === undefined ? undefined : parse(pem);
  } catch {
    return undefined;
  }
}
