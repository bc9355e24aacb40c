import { createPublicKey, X509Certificate, type KeyObject } from 'node:crypto';
import { serialNumber } from '../../core/der.js';
import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import type { PlainRecord } from '../../values/plain.js';
import {
  bytesOf,
  fromDer,
  hexOf,
  implicit,
  integer,
  octets,
  primitive,
  sequence,
  tagged,
  timeItem,
  Type,
} from './der.js';
import { encodeExtensions, extension, EXTENSIONS, keyIdentifier, meaningOf, type Extension } from './extensions.js';
import { decodeSubject } from './names.js';
import {
  awaitsInput,
  convergePemFile,
  openKey,
  parseInput,
  pemFileArguments,
  readPemFiles,
  removePemFile,
  signingKeyArguments,
  textOf,
  type Replacement,
} from './pem-files.js';
import {
  parseCertificate,
  parsedIfPossible,
  parseRequest,
  publicKeyOf,
  signerOf,
  type Certificate,
  type Identity,
  type Signer,
} from './signed.js';

const IDENTIFIER_CHOICES = ['create_if_not_provided', 'always_create', 'never_create'] as const;

const certificateArguments = {
  ...pemFileArguments,
  ...signingKeyArguments,
  provider: { type: 'str', choices: ['ownca', 'selfsigned'] },
  csr_path: { type: 'path' },
  csr_content: { type: 'str' },
  ignore_timestamps: { type: 'bool', default: true },
  selfsigned_version: { type: 'int', default: 3 },
  selfsigned_digest: { type: 'str', default: 'sha256' },
  selfsigned_not_before: { type: 'str', default: '+0s', aliases: ['selfsigned_notBefore'] },
  selfsigned_not_after: { type: 'str', default: '+3650d', aliases: ['selfsigned_notAfter'] },
  selfsigned_create_subject_key_identifier: {
    type: 'str',
    default: 'create_if_not_provided',
    choices: IDENTIFIER_CHOICES,
  },
  ownca_path: { type: 'path' },
  ownca_content: { type: 'str' },
  ownca_privatekey_path: { type: 'path' },
  ownca_privatekey_content: { type: 'str', secret: true },
  ownca_privatekey_passphrase: { type: 'str', secret: true },
  ownca_version: { type: 'int', default: 3 },
  ownca_digest: { type: 'str', default: 'sha256' },
  ownca_not_before: { type: 'str', default: '+0s' },
  ownca_not_after: { type: 'str', default: '+3650d' },
  ownca_create_subject_key_identifier: { type: 'str', default: 'create_if_not_provided', choices: IDENTIFIER_CHOICES },
  ownca_create_authority_key_identifier: { type: 'bool', default: true },
} as const;

type CertificateArguments = Arguments<typeof certificateArguments>;

const UNIT_SECONDS = [604_800, 86_400, 3600, 60, 1];

/** `+32w1d2h`, `-1d`, or `YYYYMMDDHHMMSSZ`, in which the seconds may be left out and the zone may be `+HHMM`. */
export function momentOf(option: string, text: string, now: number): Date {
  const [, sign, ...counts] =
    /^([-+])(?=\d)(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s?)?$/i.exec(text) ?? [];
  const seconds = counts.reduce((sum, count, index) => sum + Number(count ?? 0) * UNIT_SECONDS[index]!, 0);
  const [, year, month, day, hour, minute, second = '00', zone] =
    /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(Z|[-+]\d{4})$/.exec(text) ?? [];
  const date = new Date(
    sign
      ? now + Number(`${sign}${seconds}`) * 1000
      : year
        ? `${year}-${month}-${day}T${hour}:${minute}:${second}${zone}`
        : NaN,
  );
  if (date.getUTCFullYear() >= 1950 && date.getUTCFullYear() <= 9999) return date;
  throw new ModuleFailure(`The time spec "${text}" for ${option} is invalid: write it like +365d or 20300101000000Z`);
}

const withId = (extensions: readonly Extension[], id: string): Extension | undefined =>
  extensions.find((each) => each.id === id);
const without = (extensions: readonly Extension[], ...ids: string[]): Extension[] =>
  extensions.filter(({ id }) => !ids.includes(id));

/** The request's extensions, with the key identifiers that the task asks for. */
function extensionsFor(
  asked: Identity,
  choice: (typeof IDENTIFIER_CHOICES)[number],
  authority: Certificate | undefined,
): Extension[] {
  const { subjectKey, authorityKey } = EXTENSIONS;
  const createsOwn =
    choice === 'always_create' || (choice === 'create_if_not_provided' && !withId(asked.extensions, subjectKey));
  const stated = authority && withId(authority.extensions, subjectKey);
  const authorityId = authority && (stated ? bytesOf(fromDer(stated.value)) : keyIdentifier(authority.publicKey));
  const added = [
    ...(createsOwn ? [extension(subjectKey, octets(keyIdentifier(asked.publicKey)))] : []),
    ...(authorityId ? [extension(authorityKey, sequence(implicit(0, authorityId)))] : []),
  ];
  return [...without(asked.extensions, ...added.map(({ id }) => id)), ...added];
}

function states(
  pem: string,
  wanted: Certificate,
  signingKey: KeyObject,
  { ignore_timestamps }: CertificateArguments,
): boolean {
  const found = parseCertificate(pem);
  const { subjectKey, authorityKey } = EXTENSIONS;
  const isSameName = (field: 'subject' | 'issuer'): boolean =>
    String(decodeSubject(found[field])) === String(decodeSubject(wanted[field]));
  // Identifiers that the task does not ask for may stay.
  const unasked = [subjectKey, authorityKey].filter((id) => !withId(wanted.extensions, id));
  return (
    isSameName('subject') &&
    isSameName('issuer') &&
    hexOf(found.publicKey) === hexOf(wanted.publicKey) &&
    meaningOf(without(found.extensions, ...unasked)) === meaningOf(wanted.extensions) &&
    (ignore_timestamps || hexOf(found.validity) === hexOf(wanted.validity)) &&
    new X509Certificate(pem).verify(createPublicKey(signingKey))
  );
}

function issue({ issuer, validity, subject, publicKey, extensions }: Certificate, signer: Signer): string {
  const head = [tagged(0, integer(2)), primitive(Type.INTEGER, serialNumber()), signer.algorithm];
  const tail = extensions.length > 0 ? [tagged(3, encodeExtensions(extensions))] : [];
  return signer.seal('CERTIFICATE', sequence(...head, issuer, validity, subject, publicKey, ...tail));
}

const stamp = (date: Date | string): string => `${new Date(date).toISOString().replace(/\D/g, '').slice(0, 14)}Z`;

function describe(pem: string | undefined, { return_content }: CertificateArguments): PlainRecord {
  const found = parsedIfPossible((text) => new X509Certificate(text), pem);
  return {
    certificate: return_content ? (pem ?? null) : undefined,
    ...(found && {
      notBefore: stamp(found.validFrom),
      notAfter: stamp(found.validTo),
      serial_number: BigInt(`0x${found.serialNumber.replace('-', '')}`),
    }),
  };
}

export const x509CertificateModule = defineModule({
  name: 'community.crypto.x509_certificate',
  summary: 'Makes a certificate that is self-signed, or signed by an authority of your own.',
  arguments: certificateArguments,
  requiredIf: [['state', 'present', ['provider']]],
  mutuallyExclusive: ['csr', 'privatekey', 'ownca', 'ownca_privatekey'].map((name) => [
    `${name}_path`,
    `${name}_content`,
  ]),
  async inspect(args, context) {
    const stated = { privatekey: args.privatekey_path ?? null, csr: args.csr_path ?? null };
    if (args.state === 'absent') {
      const removal = await removePemFile(context, args);
      return { ...removal, result: { ...stated, ...removal.result } };
    }
    const provider = args.provider!;
    const isOwnCa = provider === 'ownca';
    if (args[`${provider}_version`] !== 3) throw new ModuleFailure(`${provider}_version must be 3`);
    const now = Date.now();
    const times = (['not_before', 'not_after'] as const).map((end) =>
      momentOf(`${provider}_${end}`, args[`${provider}_${end}`], now),
    );
    if (times[0]! > times[1]!) throw new ModuleFailure(`${provider}_not_after is earlier than ${provider}_not_before`);
    const inputs = [
      args.csr_path,
      isOwnCa ? undefined : args.privatekey_path,
      ...(isOwnCa ? [args.ownca_path, args.ownca_privatekey_path] : []),
    ];
    const [file, requestFile, keyFile, authorityFile, authorityKeyFile] = await readPemFiles(
      context.host,
      args,
      inputs,
    );
    const result = {
      ...stated,
      ...(isOwnCa && { ca_cert: args.ownca_path ?? null, ca_privatekey: args.ownca_privatekey_path ?? null }),
      ...{ filename: file.path, notBefore: stamp(times[0]!), notAfter: stamp(times[1]!), serial_number: null },
    };
    if (awaitsInput(context, [requestFile, keyFile, authorityFile, authorityKeyFile]))
      return { result: { ...result, changed: true } };

    const key = isOwnCa
      ? parseInput('CA private key', authorityKeyFile, args.ownca_privatekey_content, (pem) =>
          openKey(pem, args.ownca_privatekey_passphrase),
        )
      : parseInput('private key', keyFile, args.privatekey_content, (pem) => openKey(pem, args.privatekey_passphrase));
    const authority = isOwnCa
      ? parseInput('CA certificate', authorityFile, args.ownca_content, parseCertificate)
      : undefined;
    if (authority && hexOf(authority.publicKey) !== hexOf(publicKeyOf(key)))
      throw new ModuleFailure('The CA private key does not belong to the CA certificate');
    const request =
      isOwnCa || requestFile || args.csr_content
        ? parseInput('certificate signing request', requestFile, args.csr_content, parseRequest)
        : undefined;
    if (request?.isSignatureValid === false)
      throw new ModuleFailure('The signature of the certificate signing request is wrong');
    const asked: Identity = {
      subject: request?.subject ?? sequence(),
      extensions: request?.extensions ?? [],
      publicKey: isOwnCa ? request!.publicKey : publicKeyOf(key),
    };
    const wanted: Certificate = {
      ...asked,
      issuer: (authority ?? asked).subject,
      validity: sequence(...times.map(timeItem)),
      extensions: extensionsFor(
        asked,
        args[`${provider}_create_subject_key_identifier`],
        args.ownca_create_authority_key_identifier ? authority : undefined,
      ),
    };

    const [text, signer] = [textOf(file), signerOf(key, args[`${provider}_digest`])];
    const make = (): Replacement => {
      const pem = issue(wanted, signer);
      return { text: pem, result: describe(pem, args) };
    };
    const isCurrent = !args.force && parsedIfPossible((pem) => states(pem, wanted, key, args), text);
    return {
      ...convergePemFile(file, args, isCurrent ? undefined : make),
      result: { ...result, ...describe(isCurrent ? text : undefined, args) },
    };
  },
});
