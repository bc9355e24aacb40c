import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readFileBytes } from '../../../src/core/text-file.js';
import { builtinPlugins } from '../../../src/template/builtin-plugins.js';
import { createTemplar } from '../../../src/template/create-templar.js';
import type { ControllerFiles } from '../../../src/template/templar.js';
import { TemplateString, type Dict } from '../../../src/values/value.js';
import { parseYaml } from '../../../src/values/yaml-load.js';

export const RECORDED = fileURLToPath(new URL('.', import.meta.url));

const environment = { plugins: builtinPlugins() };
const variables = parseYaml(readFileSync(join(RECORDED, 'variables.yml'), 'utf8'), { trusted: true }) as Dict;

/** An expression's value as JSON text, with the variables of variables.yml, for a playbook in `folder`. */
export function asJson(expression: string, folder = join(RECORDED, 'files'), more: Partial<ControllerFiles> = {}) {
  const files: ControllerFiles = {
    searchPath: [folder],
    find: (subfolder, name) => [resolve(folder, subfolder, name), resolve(folder, name)].find(existsSync),
    read: (path) => readFileBytes(path),
    ...more,
  };
  const scope = { lookup: (name: string) => variables.get(name), names: () => variables.keys() as Iterable<string> };
  const template = new TemplateString(`={{ (${expression}) | to_json(ensure_ascii=false) }}`);
  return (createTemplar(scope, files, environment).resolve(template) as string).slice(1);
}
