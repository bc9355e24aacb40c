// templates.txt holds templates, with ⏎ for a line break, and as JSON what ansible-core 2.20.10 made of them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { InputError } from '../../../../src/core/errors.js';
import { builtinPlugins } from '../../../../src/template/builtin-plugins.js';
import { createTemplar } from '../../../../src/template/create-templar.js';
import { TemplateString, type Dict } from '../../../../src/values/value.js';
import { parseYaml } from '../../../../src/values/yaml-load.js';

const read = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');
const variables = parseYaml(read('variables.yml'), { trusted: true }) as Dict;
const environment = { plugins: builtinPlugins(), typingOf: () => 'native' as const };
const noFiles = { searchPath: [], find: () => undefined, read: () => Buffer.alloc(0) };

function asJson(template: string) {
  const all = new Map(variables).set('subject', new TemplateString(template.replaceAll('⏎', '\n')));
  const scope = { lookup: (name: string) => all.get(name), names: () => all.keys() as Iterable<string> };
  return createTemplar(scope, noFiles, environment).resolve(new TemplateString('{{ subject | to_json }}'));
}

describe('templates give what ansible-core 2.20 gives', () => {
  for (const [, template, expected] of read('templates.txt').matchAll(/^(.+)\n=> (.+)$/gm)) {
    it(template!, () => {
      if (expected === 'error') assert.throws(() => asJson(template!), InputError);
      else assert.equal(asJson(template!), expected);
    });
  }
});
