import { compareVersions } from '../../values/versions.js';

/** The version of a collection whose source states none. It meets every range. */
export const ANY_VERSION = '*';

const VERSION = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\da-zA-Z.-]+)?(\+[\da-zA-Z.-]+)?$/;
const CLAUSE = /^(==|=|!=|>=|<=|>|<|)\s*(\d+)(\.\d+)?(\.\d+)?([-+].+)?$/;

const OPERATORS: Readonly<Record<string, (order: number) => boolean>> = {
  '!=': (order) => order !== 0,
  '>=': (order) => order >= 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '<': (order) => order < 0,
};

/** Clauses such as `>=1.2.0,<2`, all of which must hold. */
export interface VersionRange {
  readonly text: string;
  /** The one version that it names, if it does. */
  readonly exact: string | undefined;
  readonly admits: (version: string) => boolean;
}

export function isVersion(text: string): boolean {
  return VERSION.test(text);
}

export function isPrerelease(version: string): boolean {
  return /^[\d.]+-/.test(version);
}

export function newestFirst(one: string, other: string): number {
  return compareVersions(other, one, 'semver');
}

/** Undefined if the text is no range. */
export function parseRange(text: string): VersionRange | undefined {
  const clauses: { holds: (order: number) => boolean; bound: string }[] = [];
  let exact: string | undefined;
  for (const clause of text.split(',').map((part) => part.trim())) {
    if (clause === '*' || clause === '') continue;
    const [, operator = '', major = '', minor = '.0', patch = '.0', rest = ''] = CLAUSE.exec(clause) ?? [];
    const bound = major + minor + patch + rest;
    if (!isVersion(bound)) return undefined;
    if (!OPERATORS[operator]) exact = bound;
    clauses.push({ holds: OPERATORS[operator] ?? ((order) => order === 0), bound });
  }
  const admits = (version: string): boolean =>
    !isVersion(version) || clauses.every(({ holds, bound }) => holds(compareVersions(version, bound, 'semver')));
  return { text: text || '*', exact, admits };
}
