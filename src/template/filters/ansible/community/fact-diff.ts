import { createRequire } from 'node:module';
import type * as Diff from 'diff';
import { expectText } from '../../../../values/callable.js';
import { isMapping, isTruthy } from '../../../../values/compare.js';
import { dumpJson } from '../../../../values/json.js';
import { compilePythonRegex } from '../../../../values/regex.js';
import { pyRepr, pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, REQUIRED } from '../../../plugins.js';
import { expectDict, expectList, invalid } from '../arguments.js';

function textOf(subject: Value, skipped: readonly string[]): string {
  if (isMapping(subject)) return `${dumpJson(subject, { indent: 4, sortKeys: true })}\n`;
  if (!Array.isArray(subject) && skipped.length === 0) return pyStr(subject);
  const lines = Array.isArray(subject) ? subject.map(pyStr) : pyStr(subject).replace(/\n$/, '').split('\n');
  return `${lines.filter((line) => !skipped.some((pattern) => compilePythonRegex(pattern).match(line))).join('\n')}\n`;
}

function range(start: number, count: number): string {
  return count === 1 ? String(start) : `${count === 0 ? start - 1 : start},${count}`;
}

function unifiedDiff(before: string, after: string): string[] {
  const { structuredPatch } = createRequire(import.meta.url)('diff') as typeof Diff;
  const lines = structuredPatch('', '', before, after, '', '', { context: Infinity }).hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  return lines.length === 0 ? [] : ['--- before', '+++ after', ...lines, ''];
}

/** As in ansible.utils, the result is the text of a list of lines. */
export const factDiff = defineFilter({ after: REQUIRED, plugin: new Map(), common: false }, (input, args) => {
  const plugin = expectDict(args.plugin);
  if (![undefined, 'ansible.utils.native'].some((name) => name === plugin.get('name')))
    invalid('only the native plugin is supported');
  const skipped = expectList(expectDict(plugin.get('vars') ?? new Map()).get('skip_lines') ?? []).map((pattern) =>
    expectText(pattern),
  );
  const lines = unifiedDiff(textOf(input, skipped), textOf(args.after, skipped));
  return pyRepr(isTruthy(args.common) ? lines.filter((line) => !/^[+-]/.test(line)) : lines);
});
