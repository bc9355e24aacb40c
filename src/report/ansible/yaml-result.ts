import type { AnsibleConfig } from '../../core/ansible-config.js';
import { abridged } from '../../values/abridge.js';
import { PyDate } from '../../values/datetime.js';
import { isDict, LazyDict, PyObject, type Dict, type Value } from '../../values/value.js';
import { dumpYaml } from '../../values/yaml-dump.js';

export function showsYaml({ callbackResultFormat, stdoutCallback }: AnsibleConfig): boolean {
  return callbackResultFormat === 'yaml' || /^(community\.general\.)?yaml$/.test(stdoutCallback);
}

/** What follows the `=>` under `callback_result_format = yaml`. It is made to be read, not to be parsed. */
export function resultAsYaml(result: Dict): string {
  const shown = new Map(result);
  for (const stream of ['stdout', 'stderr']) {
    if (shown.has(stream) && shown.has(`${stream}_lines`)) shown.set(`${stream}_lines`, '<omitted>');
  }
  const text = dumpYaml(readable(abridged(shown)), { indent: 4, linesAsBlocks: true });
  return `\n${text.trimEnd().replace(/^(?=.)/gm, '    ')}`;
}

function readable(value: Value): Value {
  if (Array.isArray(value)) return value.map(readable);
  if (isDict(value) || value instanceof LazyDict) {
    return new Map(Array.from(value.keys(), (key) => [key, readable(value.get(key) ?? null)]));
  }
  if (value instanceof PyObject && !(value instanceof PyDate)) return readable(value.toText());
  return typeof value === 'string' && /[\n\r]/.test(value) ? asBlock(value) : value;
}

/** Drops what a block cannot hold, and would force the text onto one quoted line. */
function asBlock(text: string): string {
  const lines = text.trimEnd().split('\n');
  return lines.map((line) => withoutTabs(line.replace(/[^\P{Cc}\t]/gu, '')).trimEnd()).join('\n');
}

function withoutTabs(line: string): string {
  return line.split('\t').reduce((done, part) => done + ' '.repeat(8 - (done.length % 8)) + part);
}
