import { pyCompare } from './compare.js';
import { PyError } from './errors.js';
import type { Value } from './value.js';

/** Each scheme turns a version into a list that Python's ordering sorts rightly, or undefined if it is not one. */
const SORT_KEYS = { loose: looseKey, strict: strictKey, semver: semanticKey, semantic: semanticKey, pep440: pep440Key };

export type VersionScheme = keyof typeof SORT_KEYS;
export const VERSION_SCHEMES = Object.keys(SORT_KEYS) as VersionScheme[];

const PEP440 = new RegExp(
  '^v?(?:(?<epoch>\\d+)!)?(?<release>\\d+(?:\\.\\d+)*)' +
    '(?:[-_.]?(?<phase>alpha|a|beta|b|preview|pre|c|rc)[-_.]?(?<pre>\\d*))?' +
    '(?:-(?<shortPost>\\d+)|[-_.]?(?:post|rev|r)[-_.]?(?<post>\\d*))?' +
    '(?:[-_.]?dev[-_.]?(?<dev>\\d*))?(?:\\+(?<local>[a-z\\d]+(?:[-_.][a-z\\d]+)*))?$',
);

/** Negative, zero or positive. Throws PyError for what the scheme cannot read or order. */
export function compareVersions(left: string, right: string, scheme: VersionScheme = 'loose'): number {
  const keyOf = (version: string): Value[] => {
    const key = SORT_KEYS[scheme](version);
    if (!key) throw new PyError('ValueError', `'${version}' is not a ${scheme} version number`);
    return key;
  };
  const [leftKey, rightKey] = [keyOf(left), keyOf(right)];
  try {
    return pyCompare(leftKey, rightKey);
  } catch {
    const message = `Version comparison failed: '${left}' and '${right}' have a word and a number in the same place`;
    throw new PyError('TypeError', message, "Write both alike, for example both with a leading 'v' or both without.");
  }
}

function isDigits(text: string): boolean {
  return /^\d+$/.test(text);
}

function looseKey(version: string): Value[] {
  return (version.match(/\d+|[a-z]+|[^\da-z.]+/g) ?? []).map((part) => (isDigits(part) ? BigInt(part) : part));
}

function strictKey(version: string): Value[] | undefined {
  const [, major, minor = '', patch = '', phase = 'final', number = ''] =
    /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(version) ?? [];
  return major ? [...[major, minor, patch].map(BigInt), phase, BigInt(number)] : undefined;
}

function semanticKey(version: string): Value[] | undefined {
  const [, core, prerelease] =
    /^((?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*))(?:-([\da-zA-Z.-]+))?(?:\+[\da-zA-Z.-]+)?$/.exec(version) ?? [];
  const identifiers = prerelease?.split('.').map((part): Value => (isDigits(part) ? [0, BigInt(part)] : [1, part]));
  return core ? [core.split('.').map(BigInt), identifiers === undefined, identifiers ?? []] : undefined;
}

function pep440Key(version: string): Value[] | undefined {
  const parts = PEP440.exec(version.trim().toLowerCase())?.groups;
  if (!parts) return undefined;
  const { epoch = '', release = '', phase, pre = '', dev, local } = parts;
  const post = parts.post ?? parts.shortPost;
  const withoutPhase = dev !== undefined && post === undefined ? -Infinity : Infinity;
  return [
    BigInt(epoch),
    release
      .replace(/(?:\.0+)+$/, '')
      .split('.')
      .map(BigInt),
    phase === undefined ? withoutPhase : /^a/.test(phase) ? 0 : /^b/.test(phase) ? 1 : 2,
    BigInt(pre),
    post === undefined ? -Infinity : BigInt(post),
    dev === undefined ? Infinity : BigInt(dev),
    local?.split(/[-_.]/).map((part): Value => (isDigits(part) ? [1, BigInt(part)] : [0, part])) ?? [],
  ];
}
