import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { Dict, Value } from '../../../values/value.js';
import { checked, flag, readTool, requireTool, words } from '../../support/system-tools.js';

const COLON_DATABASES = new Set(['passwd', 'shadow', 'group', 'gshadow']);
const KEY_NOT_FOUND = 2;
const FAILURES: Readonly<Record<number, string>> = {
  1: 'Missing arguments, or database unknown.',
  [KEY_NOT_FOUND]: 'One or more supplied key could not be found in the database.',
  3: 'Enumeration not supported on this database.',
};

/** Each first field leads to the other fields, or to a list of such lists if it comes more than once. */
export function parseEntries(output: string, separator: string | undefined): Dict {
  const records = new Map<string, string[][]>();
  for (const line of nonEmptyLines(output)) {
    const [key = '', ...fields] = separator ? line.split(separator) : words(line);
    records.set(key, [...(records.get(key) ?? []), fields]);
  }
  return new Map<Value, Value>(Array.from(records, ([key, all]) => [key, all.length === 1 ? all[0]! : all]));
}

export const getentModule = defineModule({
  name: 'ansible.builtin.getent',
  summary: 'Reads a name-service database into the fact `getent_DATABASE`.',
  arguments: {
    database: { type: 'str', required: true },
    key: { type: 'str' },
    service: { type: 'str' },
    split: { type: 'str' },
    fail_key: { type: 'bool', default: true },
  },
  async inspect({ database, key, service, split, fail_key }, { host }) {
    const output = requireTool(
      'getent',
      await readTool(host, sh`getent ${flag('-s', service)} -- ${database} ${key ?? []}`),
    );
    const fact = `getent_${database}`;
    const msg = FAILURES[output.exitCode];
    if (output.exitCode === KEY_NOT_FOUND && !fail_key) {
      return { result: { msg, ansible_facts: { [fact]: new Map([[key ?? null, null]]) } } };
    }
    if (msg) throw new ModuleFailure(msg);
    const separator = split ?? (COLON_DATABASES.has(database) ? ':' : undefined);
    return { result: { ansible_facts: { [fact]: parseEntries(checked(output).stdout, separator) } } };
  },
});
