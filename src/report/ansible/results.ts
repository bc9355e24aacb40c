import type { TaskReport } from '../../engine/events.js';
import { abridged } from '../../values/abridge.js';
import { dumpJson } from '../../values/json.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';

const DEBUG = 'ansible.builtin.debug';
const NEVER_SHOWN = ['failed', 'skipped', 'diff', 'exception', 'warnings'];
const NOT_SHOWN_BY_DEBUG = ['changed', 'skip_reason'];

/** Ansible's own marks, such as that facts were gathered, are not shown at any depth. */
function withoutMarks(value: Value): Value {
  if (!isDict(value)) return value;
  const kept = [...value].filter(([key]) => typeof key !== 'string' || !key.startsWith('_ansible_'));
  return new Map(kept.map(([key, item]) => [key, withoutMarks(item)]));
}

/** The part of a result that Ansible prints. */
export function shownResult({ task, result }: TaskReport, verbosity = 0): Dict {
  const isDebug = task.action === DEBUG;
  if (isDebug && result.has('msg')) return new Map([['msg', withoutMarks(result.get('msg')!)]]);
  const hidden = [...NEVER_SHOWN, ...(isDebug ? NOT_SHOWN_BY_DEBUG : []), ...(verbosity > 2 ? [] : ['invocation'])];
  return withoutMarks(new Map([...result].filter(([key]) => !hidden.includes(pyStr(key))))) as Dict;
}

export function resultAsJson(result: Dict, isIndented: boolean): string {
  const options = { indent: isIndented ? 4 : null, ensureAscii: false };
  const shown = abridged(result);
  try {
    return dumpJson(shown, { ...options, sortKeys: true });
  } catch {
    // Keys of different types have no order.
    return dumpJson(shown, options);
  }
}
