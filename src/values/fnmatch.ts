import { compilePythonRegex, escapePythonRegex } from './regex.js';

const TOKEN = /\*+|\?|\[(?<negated>!(?=[^]+?\])|(?!!))(?<members>[^][^\]]*)\]|[^]/gu;

/** Python's `fnmatch.fnmatchcase`: `*` and `?` match slashes and leading dots too. */
export function fnmatch(name: string, pattern: string): boolean {
  return compilePythonRegex(wildcardsToRegex(pattern), { dotAll: true }).fullmatch(name) !== undefined;
}

export function hasWildcards(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

function wildcardsToRegex(pattern: string): string {
  return pattern.replace(TOKEN, (token: string, negated?: string, members?: string) => {
    if (members !== undefined) return bracketsToRegex(members, negated === '!');
    if (token === '?') return '.';
    return token.startsWith('*') ? '.*' : escapePythonRegex(token);
  });
}

function bracketsToRegex(members: string, negated: boolean): string {
  const ranges = members.replace(/([^])(?:-([^]))?/gu, (_, first: string, last: string = first) =>
    first <= last ? `${escapePythonRegex(first)}-${escapePythonRegex(last)}` : '',
  );
  if (ranges === '') return negated ? '.' : '(?!)';
  return `[${negated ? '^' : ''}${ranges}]`;
}
