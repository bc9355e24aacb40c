import { ModuleFailure, type Diff } from '../../engine/module.js';
import { valueAt } from '../../playbook/collections.js';
import { asList } from '../../playbook/fields.js';
import type { CommandResult } from '../../transport/host.js';
import { dumpJson, JsonSyntaxError, parseJson } from '../../values/json.js';
import { exactly, toDict, type PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';

/** What a program has printed. */
export interface Reply {
  readonly result: PlainRecord;
  readonly diffs: readonly Diff[];
  readonly warnings: readonly string[];
}

/** The JSON object in the output, whatever lines come before and after it. */
function printedObject({ stdout, stderr, exitCode }: CommandResult): Dict {
  try {
    return parseJson(/^\s*\{[^]*\}(?=\s*$)/m.exec(stdout)?.[0] ?? '') as Dict;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const output = { module_stdout: stdout, module_stderr: stderr, rc: exitCode };
    throw new ModuleFailure('MODULE FAILURE\nSee stdout/stderr for the exact error', output);
  }
}

/** From ansible-core 2.19 on, a warning or an error is a record around its text. */
function messageIn(notice: Value): string {
  return pyStr(valueAt(notice, 'event', 'msg') ?? valueAt(notice, 'msg') ?? notice);
}

function deprecationOf(notice: Value): Value {
  const event = valueAt(notice, 'event');
  return event
    ? toDict({ msg: messageIn(notice), version: valueAt(notice, 'version'), date: valueAt(notice, 'date') })
    : notice;
}

function diffOf(diff: Dict): Diff {
  const text = (key: string): string | undefined => {
    const value = diff.get(key) ?? undefined;
    if (isDict(value)) return `${dumpJson(value, { indent: 4, sortKeys: true })}\n`;
    return value === undefined ? undefined : pyStr(value);
  };
  return {
    before: text('before') ?? '',
    after: text('after') ?? '',
    beforeHeader: text('before_header'),
    afterHeader: text('after_header'),
    prepared: text('prepared'),
  };
}

export function readReply(output: CommandResult): Reply {
  const printed = printedObject(output);
  const warnings = asList(printed.get('warnings')).map(messageIn);
  const exception = printed.get('exception');
  if (printed.has('warnings')) printed.set('warnings', warnings);
  if (printed.has('deprecations')) printed.set('deprecations', asList(printed.get('deprecations')).map(deprecationOf));
  if (isDict(exception)) printed.set('exception', messageIn(exception));
  const fields = Array.from(printed, ([name, value]) => [pyStr(name), exactly(value)] as const);
  return {
    result: {
      changed: false,
      ...Object.fromEntries(fields.filter(([name]) => !name.startsWith('_ansible_'))),
    },
    diffs: asList(printed.get('diff')).filter(isDict).map(diffOf),
    warnings,
  };
}
