import { basename, extname } from 'node:path';
import { InputError } from '../../core/errors.js';
import { isProgram } from '../../core/program.js';
import { parseData, readMaybeVaultedText } from '../../values/data-file.js';
import { onDuplicateKey } from '../../values/document.js';
import { isDict, type Value } from '../../values/value.js';
import { unparsable } from '../errors.js';
import { readIniInventory } from './ini.js';
import { namesPlugin, readPluginInventory } from './plugin.js';
import { readScriptInventory } from './script.js';
import type { Source } from './source.js';
import { readYamlInventory } from './yaml.js';

const YAML_EXTENSIONS = ['.yaml', '.yml', '.json'];
const INI_SECTION = /^\[[\w:.-]+\]/m;
const FIRST_CONTENT_LINE = /^[ \t]*([^\s#;].*)/m;

/** Reads a script, or a YAML, JSON, TOML or INI file. As in Ansible, any name may hold INI, but only some hold YAML. */
export async function readInventoryFile(source: Source): Promise<void> {
  const { path, inventory } = source;
  if (isProgram(path)) return readScriptInventory(source);

  const extension = extname(path);
  const text = readMaybeVaultedText(path, inventory.options.vault);
  if (extension === '.toml') return (await import('./toml.js')).readTomlInventory(text, source);
  const firstLine = FIRST_CONTENT_LINE.exec(text)?.[1] ?? '';
  const looksLikeYaml = /^(?:---|%YAML|\{|- |\S+\s*:(?:\s|$))/.test(firstLine);

  if (looksLikeYaml && (extension === '' || YAML_EXTENSIONS.includes(extension))) return readYaml(text, source);
  try {
    readIniInventory(text, source);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (text.startsWith('#!'))
      throw unparsable(`${path} is a script that may not be run`, error.position, `Run chmod +x ${path}.`);
    if (YAML_EXTENSIONS.includes(extension) && !INI_SECTION.test(text)) return readYaml(text, source);
    if (!looksLikeYaml) throw error;
    const message = `${path} holds YAML, but a name ending in ${extension} is read as INI`;
    throw unparsable(message, error.position, `Rename it to ${basename(path, extension)}.yaml.`);
  }
}

export async function readYaml(text: string, source: Source): Promise<void> {
  const { path, inventory } = source;
  const warn = onDuplicateKey(inventory.options.config, inventory.warn.bind(inventory));
  const data: Value = parseData(text, { file: path, trusted: true, vault: inventory.options.vault, warn });
  if (isDict(data)) return (namesPlugin(data) ? readPluginInventory : readYamlInventory)(data, source);
  if (data === null) return;
  const fix = 'Start with a group, as in "all:" with "hosts:" indented under it. Is this file a playbook?';
  throw unparsable('A YAML inventory must be a mapping of groups', { file: path, line: 1 }, fix);
}
