import { ModuleFailure } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Value } from '../../values/value.js';

/** The fields of an option that is itself a dictionary, as text. An unknown or missing field fails the task. */
export function textFields<Required extends string, Optional extends string = never>(
  option: string,
  value: Value,
  required: readonly Required[],
  optional: readonly Optional[] = [],
): Record<Required, string> & Partial<Record<Optional, string>> {
  const known: readonly string[] = [...required, ...optional];
  if (!isDict(value)) throw new ModuleFailure(`${option} takes dictionaries with the keys ${known.join(', ')}`);
  const entries = Array.from(value).flatMap(([key, field]) =>
    field === null ? [] : [[pyStr(key), pyStr(field)] as const],
  );
  const unknown = entries.find(([key]) => !known.includes(key));
  if (unknown) throw new ModuleFailure(`${option} has no key '${unknown[0]}': its keys are ${known.join(', ')}`);
  const missing = required.filter((name) => !entries.some(([key]) => key === name));
  if (missing.length > 0)
    throw new ModuleFailure(`missing required arguments: ${missing.join(', ')} found in ${option}`);
  return Object.fromEntries(entries) as Record<Required, string> & Partial<Record<Optional, string>>;
}
