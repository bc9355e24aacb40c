import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { builtinPlugins } from '../../src/template/builtin-plugins.js';
import { createTemplar } from '../../src/template/create-templar.js';
import { trustedText } from '../../src/values/value.js';
import { parseYaml } from '../../src/values/yaml-load.js';

export const fixtures = fileURLToPath(new URL('fixtures', import.meta.url));
export const environment = { plugins: builtinPlugins() };

export const files = {
  searchPath: [fixtures],
  find: (subfolder, name) => [join(fixtures, subfolder, name)].find((path) => existsSync(path)),
  read: (path) => readFileSync(path),
};

/** A Templar over the user's own variables, given as YAML, and over values that a host returned. */
export function templarFor(yaml = '{}', { fromHost = {}, ...settings } = {}) {
  const variables = parseYaml(yaml, { file: 'vars.yml', trusted: true });
  for (const [name, value] of Object.entries(fromHost)) variables.set(name, value);
  const scope = {
    lookup: (name) => variables.get(name),
    names: () => variables.keys(),
    isFromHost: (name) => Object.hasOwn(fromHost, name),
  };
  return createTemplar(scope, files, { ...environment, ...settings });
}

export function render(template, templar = templarFor()) {
  return templar.resolve(trustedText(template, { file: 'play.yml', line: 7 }));
}
