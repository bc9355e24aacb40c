// Subjects and alternative names, from the spellings of OpenSSL's command line.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { ModuleFailure } from '../../engine/module.js';
import { bytesOf, children, implicit, oid, oidOf, primitive, sequence, set, Type, type Item } from './der.js';

/** An attribute's OID, and its text. */
export type Subject = readonly (readonly [type: string, text: string])[];

/** Looks a name up among an OID's spellings. A dotted number stands for itself. */
export function oidNamed(what: string, spellings: Readonly<Record<string, readonly string[]>>, name: string): string {
  const known = Object.keys(spellings).find((key) => spellings[key]!.includes(name));
  if (known ?? /^[0-2](\.\d+)+$/.test(name)) return known ?? name;
  const names = Object.values(spellings).map(([first]) => first);
  throw new ModuleFailure(`Unknown ${what} "${name}": use a dotted OID, or one of ${names.join(', ')}`);
}

const [COUNTRY, EMAIL, DOMAIN] = ['2.5.4.6', '1.2.840.113549.1.9.1', '0.9.2342.19200300.100.1.25'];
export const COMMON_NAME = '2.5.4.3';

const ATTRIBUTES = {
  [COMMON_NAME]: ['commonName', 'CN'],
  '2.5.4.4': ['surname', 'SN'],
  '2.5.4.5': ['serialNumber'],
  [COUNTRY]: ['countryName', 'C'],
  '2.5.4.7': ['localityName', 'L'],
  '2.5.4.8': ['stateOrProvinceName', 'ST'],
  '2.5.4.9': ['streetAddress', 'street'],
  '2.5.4.10': ['organizationName', 'O'],
  '2.5.4.11': ['organizationalUnitName', 'OU'],
  '2.5.4.12': ['title'],
  '2.5.4.13': ['description'],
  '2.5.4.15': ['businessCategory'],
  '2.5.4.17': ['postalCode'],
  '2.5.4.42': ['givenName', 'GN'],
  '2.5.4.46': ['dnQualifier'],
  '2.5.4.65': ['pseudonym'],
  [EMAIL]: ['emailAddress'],
  [DOMAIN]: ['domainComponent', 'DC'],
  '0.9.2342.19200300.100.1.1': ['userId', 'UID'],
};

const STRING_TYPES: Readonly<Record<string, Item['type']>> = {
  [COUNTRY]: Type.PRINTABLESTRING,
  '2.5.4.5': Type.PRINTABLESTRING,
  '2.5.4.46': Type.PRINTABLESTRING,
  [EMAIL]: Type.IA5STRING,
  [DOMAIN]: Type.IA5STRING,
};

export function subjectFrom(fields: readonly (readonly [string, string])[]): Subject {
  return fields.map(([name, text]) => {
    const type = oidNamed('subject field', ATTRIBUTES, name);
    if (type === COUNTRY && !/^[A-Za-z]{2}$/.test(text))
      throw new ModuleFailure(`Country name must be a 2 character country code, not '${text}'`);
    if (type === COMMON_NAME && text.length > 64)
      throw new ModuleFailure(`A common name has at most 64 characters: '${text}'`);
    if (STRING_TYPES[type] && !/^[ -~]*$/.test(text)) throw new ModuleFailure(`${name} must be ASCII: '${text}'`);
    return [type, text];
  });
}

export function encodeSubject(subject: Subject): Item {
  const attribute = ([type, text]: Subject[number]): Item =>
    sequence(oid(type), primitive(STRING_TYPES[type] ?? Type.UTF8, Buffer.from(text).toString('binary')));
  return sequence(...subject.map((each) => set(attribute(each))));
}

export function decodeSubject(name: Item): Subject {
  return children(name)
    .flatMap(children)
    .map(children)
    .map(([type, text]) => [
      oidOf(type!),
      text!.type === Type.BMPSTRING ? (text!.value as string) : bytesOf(text!).toString(),
    ]);
}

function addressBytes(address: string): Buffer {
  if (isIP(address) === 4) return Buffer.from(address.split('.').map(Number));
  // URL spells an embedded IPv4 address in groups too.
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((part): string[] => part.match(/\w+/g) ?? []);
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex');
}

/** An address, or a network as its address and its mask. */
function ipBytes(text: string): Buffer | undefined {
  const [, address = '', prefix] = /^([^/%]+)(?:\/(\d+))?$/.exec(text) ?? [];
  if (!isIP(address)) return undefined;
  const bytes = addressBytes(address);
  if (prefix === undefined) return bytes;
  const mask = bytes.map((_, index) => 0xff00 >> Math.min(Math.max(Number(prefix) - 8 * index, 0), 8));
  return Number(prefix) <= 8 * bytes.length ? Buffer.concat([bytes, mask]) : undefined;
}

const TEXT_TAGS: Readonly<Record<string, number>> = { email: 1, DNS: 2, URI: 6 };
const [IP_TAG, OID_TAG] = [7, 8];

/** `DNS:a.example`, `IP:192.0.2.1`, `email:...`, `URI:...` or `RID:1.2.3`. */
export function generalName(written: string): Item {
  const [, kind = '', value = ''] = /^(\w+):(.+)$/s.exec(written) ?? [];
  const address = kind === 'IP' && ipBytes(value);
  if (address) return implicit(IP_TAG, address);
  if (kind === 'RID') return implicit(OID_TAG, bytesOf(oid(oidNamed('identifier', {}, value))));
  // Only the labels that need it are converted, so wildcards and capitals stay.
  const ascii =
    kind === 'URI' ? value : value.replace(/[^.@]*[^ -~][^.@]*(?![^@]*@)/g, (label) => domainToASCII(label) || label);
  if (Object.hasOwn(TEXT_TAGS, kind) && /^[ -~]+$/.test(ascii)) return implicit(TEXT_TAGS[kind]!, Buffer.from(ascii));
  throw new ModuleFailure(
    `Cannot parse the name "${written}": write DNS:, IP:, email:, URI: or RID: and its value. dirName and otherName are not supported`,
  );
}
