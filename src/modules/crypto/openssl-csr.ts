import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Value } from '../../values/value.js';
import { hexOf, implicit, integer, octets, sequence, type Item } from './der.js';
import {
  basicConstraints,
  extendedKeyUsage,
  extension,
  EXTENSIONS,
  keyIdentifier,
  keyUsage,
  meaningOf,
  nameConstraints,
  type Extension,
} from './extensions.js';
import { COMMON_NAME, decodeSubject, encodeSubject, generalName, subjectFrom, type Subject } from './names.js';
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
import { parsedIfPossible, parseRequest, publicKeyOf, requestPem, signerOf } from './signed.js';

const csrArguments = {
  ...pemFileArguments,
  ...signingKeyArguments,
  digest: { type: 'str', default: 'sha256' },
  version: { type: 'int', default: 1 },
  subject: { type: 'dict' },
  subject_ordered: { type: 'list' },
  country_name: { type: 'str', aliases: ['C', 'countryName'] },
  state_or_province_name: { type: 'str', aliases: ['ST', 'stateOrProvinceName'] },
  locality_name: { type: 'str', aliases: ['L', 'localityName'] },
  organization_name: { type: 'str', aliases: ['O', 'organizationName'] },
  organizational_unit_name: { type: 'str', aliases: ['OU', 'organizationalUnitName'] },
  common_name: { type: 'str', aliases: ['CN', 'commonName'] },
  email_address: { type: 'str', aliases: ['E', 'emailAddress'] },
  subject_alt_name: { type: 'str[]', aliases: ['subjectAltName'] },
  subject_alt_name_critical: { type: 'bool', default: false, aliases: ['subjectAltName_critical'] },
  use_common_name_for_san: { type: 'bool', default: true, aliases: ['useCommonNameForSAN'] },
  key_usage: { type: 'str[]', aliases: ['keyUsage'] },
  key_usage_critical: { type: 'bool', default: false, aliases: ['keyUsage_critical'] },
  extended_key_usage: { type: 'str[]', aliases: ['extKeyUsage', 'extendedKeyUsage'] },
  extended_key_usage_critical: {
    type: 'bool',
    default: false,
    aliases: ['extKeyUsage_critical', 'extendedKeyUsage_critical'],
  },
  basic_constraints: { type: 'str[]', aliases: ['basicConstraints'] },
  basic_constraints_critical: { type: 'bool', default: false, aliases: ['basicConstraints_critical'] },
  ocsp_must_staple: { type: 'bool', default: false, aliases: ['ocspMustStaple'] },
  ocsp_must_staple_critical: { type: 'bool', default: false, aliases: ['ocspMustStaple_critical'] },
  name_constraints_permitted: { type: 'str[]', default: [] },
  name_constraints_excluded: { type: 'str[]', default: [] },
  name_constraints_critical: { type: 'bool', default: false },
  create_subject_key_identifier: { type: 'bool', default: false },
  subject_key_identifier: { type: 'str' },
  authority_key_identifier: { type: 'str' },
} as const;

type CsrArguments = Arguments<typeof csrArguments>;

const STATUS_REQUEST = 5;

function fieldsOf(value: Value): [string, string][] {
  if (!isDict(value))
    throw new ModuleFailure('Each item of subject_ordered must be a dictionary, such as {CN: a.example}');
  return [...value].flatMap(([name, texts]) =>
    [texts]
      .flat()
      .flatMap((text): [string, string][] => (text === null || text === '' ? [] : [[pyStr(name), pyStr(text)]])),
  );
}

function subjectFields(args: CsrArguments): [string, string][] {
  const own = {
    C: args.country_name,
    ST: args.state_or_province_name,
    L: args.locality_name,
    O: args.organization_name,
    OU: args.organizational_unit_name,
    CN: args.common_name,
    emailAddress: args.email_address,
  };
  const given = Object.entries(own).filter((field): field is [string, string] => Boolean(field[1]));
  return [...given, ...(args.subject ? [args.subject] : (args.subject_ordered ?? [])).flatMap(fieldsOf)];
}

function identifierBytes(option: string, text: string): Buffer {
  if (!/^([\da-f]{2}:?)+$/i.test(text)) throw new ModuleFailure(`${option} must be hexadecimal, such as 00:11:22`);
  return Buffer.from(text.replaceAll(':', ''), 'hex');
}

function extensionsOf(args: CsrArguments, names: readonly string[] | undefined, publicKey: Item): Extension[] {
  const listed = (
    id: string,
    list: readonly string[] | undefined,
    encode: (list: readonly string[]) => Item,
    isCritical: boolean,
  ): Extension | false => Boolean(list?.length) && extension(id, encode(list!), isCritical);
  const { name_constraints_permitted: permitted, name_constraints_excluded: excluded } = args;
  const { subject_key_identifier: ownId, authority_key_identifier: authorityId } = args;
  const all = [
    listed(
      EXTENSIONS.alternativeNames,
      names,
      (list) => sequence(...list.map(generalName)),
      args.subject_alt_name_critical,
    ),
    listed(EXTENSIONS.keyUsage, args.key_usage, keyUsage, args.key_usage_critical),
    listed(EXTENSIONS.extendedKeyUsage, args.extended_key_usage, extendedKeyUsage, args.extended_key_usage_critical),
    listed(EXTENSIONS.basicConstraints, args.basic_constraints, basicConstraints, args.basic_constraints_critical),
    args.ocsp_must_staple &&
      extension(EXTENSIONS.mustStaple, sequence(integer(STATUS_REQUEST)), args.ocsp_must_staple_critical),
    listed(
      EXTENSIONS.nameConstraints,
      [...permitted, ...excluded],
      () => nameConstraints(permitted, excluded),
      args.name_constraints_critical,
    ),
    (ownId || args.create_subject_key_identifier) &&
      extension(
        EXTENSIONS.subjectKey,
        octets(ownId ? identifierBytes('subject_key_identifier', ownId) : keyIdentifier(publicKey)),
      ),
    authorityId &&
      extension(
        EXTENSIONS.authorityKey,
        sequence(implicit(0, identifierBytes('authority_key_identifier', authorityId))),
      ),
  ];
  return all.filter((each) => typeof each === 'object');
}

export const opensslCsrModule = defineModule({
  name: 'community.crypto.openssl_csr',
  summary: 'Makes a certificate signing request.',
  arguments: csrArguments,
  mutuallyExclusive: [
    ['privatekey_path', 'privatekey_content'],
    ['subject', 'subject_ordered'],
  ],
  async inspect(args, context) {
    if (args.version !== 1) throw new ModuleFailure('version must be 1, the only one that RFC 2986 has');
    if (args.subject_key_identifier && args.create_subject_key_identifier)
      throw new ModuleFailure('subject_key_identifier cannot be specified if create_subject_key_identifier is true');
    const fields = subjectFields(args);
    const subject = subjectFrom(fields);
    const commonName = args.use_common_name_for_san ? subject.find(([type]) => type === COMMON_NAME)?.[1] : undefined;
    const names = args.subject_alt_name?.length || !commonName ? args.subject_alt_name : [`DNS:${commonName}`];
    const stated = {
      privatekey: args.privatekey_path ?? null,
      subject: fields,
      subjectAltName: names ?? null,
      keyUsage: args.key_usage ?? null,
      extendedKeyUsage: args.extended_key_usage ?? null,
      basicConstraints: args.basic_constraints ?? null,
      ocspMustStaple: args.ocsp_must_staple,
      name_constraints_permitted: args.name_constraints_permitted,
      name_constraints_excluded: args.name_constraints_excluded,
    };
    if (args.state === 'absent') {
      const removal = await removePemFile(context, args);
      return { ...removal, result: { ...stated, ...removal.result } };
    }

    const [file, keyFile] = await readPemFiles(context.host, args, [args.privatekey_path]);
    if (awaitsInput(context, [keyFile])) return { result: { ...stated, filename: file.path, changed: true } };
    const key = parseInput('private key', keyFile, args.privatekey_content, (pem) =>
      openKey(pem, args.privatekey_passphrase),
    );
    const [publicKey, signer] = [publicKeyOf(key), signerOf(key, args.digest)];
    const extensions = extensionsOf(args, names, publicKey);

    const text = textOf(file);
    const spelled = (each: Subject): string => JSON.stringify(args.subject_ordered ? each : each.map(String).sort());
    // Another tool's extensions, and a key identifier that nobody asked about, are no reason for a new request.
    const isManaged = ({ id }: Extension): boolean =>
      Object.values(EXTENSIONS).includes(id) &&
      (id !== EXTENSIONS.subjectKey || extensions.some((each) => each.id === id));
    const isCurrent = parsedIfPossible((pem) => {
      const found = parseRequest(pem);
      return (
        found.isSignatureValid !== false &&
        hexOf(found.publicKey) === hexOf(publicKey) &&
        spelled(decodeSubject(found.subject)) === spelled(subject) &&
        meaningOf(found.extensions.filter(isManaged)) === meaningOf(extensions)
      );
    }, text);
    const content = (pem: string | undefined): Replacement['result'] => ({
      csr: args.return_content ? (pem ?? null) : undefined,
    });
    const make = (): Replacement => {
      const pem = requestPem({ subject: encodeSubject(subject), publicKey, extensions }, signer);
      return { text: pem, result: content(pem) };
    };
    const plan = convergePemFile(file, args, isCurrent && !args.force ? undefined : make);
    return { ...plan, result: { ...stated, filename: file.path, ...content(text) } };
  },
});
