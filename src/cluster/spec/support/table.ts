// What tsprov makes of each variable. Validation, `migrate` and docs/variables.md all ask here.
import { isDeepStrictEqual } from 'node:util';
import { parseBoolean } from '../../../values/boolean.js';
import { isTruthy } from '../../../values/compare.js';
import { toJson, type Json } from '../../../values/plain.js';
import { pyStr } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { clusterVariables, hostVariables } from '../variables.js';
import { ARTIFACT_VARIABLES } from '../versions/catalog.js';
import { LEFT_OUT } from './left-out.js';
import { NO_EFFECT } from './no-effect.js';
import { REFUSED } from './refused.js';
import { RETIRED } from './retired.js';
import { namesIn, type Section } from './section.js';

export const SECTIONS = { refused: REFUSED, 'left-out': [...RETIRED, ...LEFT_OUT], 'no-effect': NO_EFFECT } as const;

export type Entry =
  | { readonly treatment: 'honoured'; readonly isClusterWide: boolean }
  | { readonly treatment: keyof typeof SECTIONS; readonly section: Section };

const LOGIN_VARIABLE =
  /^ansible_(ssh_\w+|(become|sudo|su)(_\w+)?|connection|host|host_key_checking|password|port|private_key_\w+|shell_executable|timeout|user)$/;

const honoured = (names: readonly string[], isClusterWide: boolean): [string, Entry][] =>
  names.map((name) => [name, { treatment: 'honoured', isClusterWide }]);

const UNREAD = Object.entries(SECTIONS).flatMap(([treatment, sections]) =>
  sections.map((section) => ({ treatment: treatment as keyof typeof SECTIONS, section })),
);

export const VARIABLE_TABLE: ReadonlyMap<string, Entry> = new Map([
  ...UNREAD.flatMap((entry) => namesIn(entry.section).map((name): [string, Entry] => [name, entry])),
  ...honoured(Object.keys(clusterVariables), true),
  ...honoured([...Object.keys(hostVariables), 'tsprov_image_archives'], false),
  ...honoured(
    ARTIFACT_VARIABLES.filter((name) => !(name in clusterVariables) && !(name in hostVariables)),
    false,
  ),
]);

export function entryFor(name: string): Entry | undefined {
  if (LOGIN_VARIABLE.test(name)) return { treatment: 'honoured', isClusterWide: false };
  return VARIABLE_TABLE.get(name) ?? UNREAD.find(({ section }) => section.pattern?.test(name));
}

/** As kubespray's templates take them: `"true"` is true, and `"26"` is 26. */
export function means(value: Value, expected: Json): boolean {
  if (typeof expected === 'boolean') return parseBoolean(value) === expected;
  if (expected === null || typeof expected !== 'object') return pyStr(value) === String(expected ?? '');
  return isDeepStrictEqual(toJson(value), expected) || (Object.keys(expected).length === 0 && !isTruthy(value));
}

export function isDefault(name: string, value: Value, { defaults, isEmptyARequest }: Section): boolean {
  if (value === null || value === '') return !isEmptyARequest;
  return defaults?.[name]?.some((expected) => means(value, expected)) ?? !(parseBoolean(value) ?? isTruthy(value));
}
