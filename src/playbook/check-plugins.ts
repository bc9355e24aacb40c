import { join } from 'node:path';
import { pluginFilesIn } from '../python/template-plugins.js';
import { checkCondition, checkTemplate } from '../template/check.js';
import { TemplateError } from '../template/errors.js';
import { isDict, TemplateString, type Value } from '../values/value.js';
import { asList, type Fields } from './fields.js';
import type { LoaderServices } from './loader.js';

const CONDITION_KEYWORDS = ['when', 'until', 'changed_when', 'failed_when'];
/** Only text with a name like `community.general.json_query` is worth parsing ahead of its use. */
const COLLECTION_NAME = /\b(?!ansible\.builtin\.)[a-z]\w*\.[a-z]\w*\.[a-z]/;

const PLUGIN_KINDS = ['filter', 'test', 'lookup', 'vars'];

/** Warns of the Python plugins that Ansible would load from beside a playbook, or from a role, and that cannot run. */
export function warnOfPythonPlugins({ emit, library }: LoaderServices, folder: string): void {
  for (const kind of PLUGIN_KINDS) {
    for (const file of pluginFilesIn(join(folder, `${kind}_plugins`))) {
      const core = kind === 'vars' ? undefined : library.python.core();
      if (core && 'folder' in core) continue;
      const reason = core ? `it needs ansible-core, but ${core.problem}` : 'tsprov runs no vars plugin';
      emit({ type: 'warning', message: `${file} is left out: ${reason}` });
    }
  }
}

function warnOfMissing({ emit }: LoaderServices, check: () => void): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    // Any other mistake is reported if the template is ever used, as in Ansible.
    if (error.code !== 'template-plugin-missing') return;
    const message = `tsprov has ${error.message}: whatever uses it fails if a host reaches it`;
    emit({ type: 'warning', message, position: error.position });
  }
}

/** Warns of each filter, test or lookup of a collection that the value's templates use and tsprov lacks. */
export function checkPlugins(services: LoaderServices, value: Value, seen = new Set<Value>()): void {
  if (value instanceof TemplateString && COLLECTION_NAME.test(value.source)) {
    warnOfMissing(services, () => checkTemplate(value.source, services.templates, value.position));
  } else if ((Array.isArray(value) || isDict(value)) && !seen.has(value)) {
    seen.add(value);
    for (const item of value.values()) checkPlugins(services, item, seen);
  }
}

export function checkTaskPlugins(services: LoaderServices, task: Fields): void {
  checkPlugins(services, task.dict);
  for (const keyword of task.keys()) {
    const position = task.positionOf(keyword);
    const lookup = keyword.startsWith('with_') ? [`query('${keyword.slice('with_'.length)}')`] : [];
    for (const test of CONDITION_KEYWORDS.includes(keyword) ? asList(task.get(keyword)) : lookup) {
      if (typeof test !== 'string' || !COLLECTION_NAME.test(test)) continue;
      warnOfMissing(services, () => checkCondition(test, services.templates, position));
    }
  }
}
