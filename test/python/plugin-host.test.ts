// Against an installation made up for the test. test/kubespray/plugins.test.ts compares with a real one.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { loadInventory } from '../../src/inventory/load.js';
import { PluginHost } from '../../src/python/plugin-host.js';
import { PyBytes } from '../../src/values/bytes.js';
import { tuple } from '../../src/values/value.js';
import { VaultSecrets } from '../../src/values/vault-secrets.js';
import { readTimestamp } from '../../src/values/yaml/timestamp.js';
import { play } from '../engine/support.js';
import { needProgram } from '../support/programs.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

/** Mocks for all that is imported, with loaders that take each function of a plugin's file for a plugin. */
const SITE = `import glob, runpy, sys
from types import SimpleNamespace as Record
from unittest.mock import MagicMock
for name in """jinja2 ansible ansible.inventory.data ansible.module_utils.common.collections ansible.parsing.dataloader
        ansible.parsing ansible.plugins ansible.template ansible.utils.collection_loader ansible.utils.display
        ansible.utils.unsafe_proxy""".split():
    sys.modules[name] = MagicMock(__file__="/made/up/__init__.py")
import ansible, jinja2
for owner, names in (jinja2, "Undefined UndefinedError TemplateError"), (ansible.errors, "AnsibleError AnsibleUndefinedVariable"):
    for name in names.split():
        setattr(owner, name, type(name, (Exception,), {}))
sys.modules["ansible.utils.unsafe_proxy"].wrap_var = type("Unsafe", (str,), {})

class Loader(dict):
    def add_directory(self, folder):
        for path in glob.glob(folder + "/*.py"):
            for name, function in runpy.run_path(path).items():
                self[name] = Record(_original_path=path, j2_function=function, run=function, parse=function)
    def get(self, name, **_):
        return dict.get(self, name)
    def find_plugin(self, name):
        return name in self and self[name]._original_path or None
for kind in "filter", "test", "lookup", "inventory":
    setattr(sys.modules["ansible.plugins"].loader, kind + "_loader", Loader())
`;

const PLUGINS = {
  'filter_plugins/mine.py': `import os
def same(value): return value
def pid(_): return os.getpid()
def upper(text): return "own " + text
def markers(_): return "{{ 6 * 7 }}"
def kind(value): return type(value).__name__
def crash(_): os._exit(3)
def divide(number, by): return number / by`,
  'test_plugins/mine.py': 'def longer(text, than): return len(text) > than',
  'lookup_plugins/peek.py': 'def peek(terms, variables): return [variables[terms[0]], "nope" in variables]',
  'inventory_plugins/auto.py': `from types import SimpleNamespace as Record
def auto(inventory, *_, **__):
    host = Record(name="vm1", vars={"note": "{{ 6 * 7 }}", "inventory_file": None})
    inner = Record(name="inner", vars={}, hosts=[host], child_groups=[])
    inventory.hosts = {"vm1": host}
    inventory.groups = {"outer": Record(name="outer", vars={"zone": 1}, hosts=[], child_groups=[inner]), "inner": inner}`,
};

const run = (...lines: string[]) =>
  play(`- hosts: h1\n  tasks:\n${lines.map((line) => `    - ${line}\n`).join('')}`, { files: PLUGINS });
const showing = (name: string, expression: string, more = '') =>
  `{name: ${name}, debug: {msg: "{{ ${expression} }}"}, ${more}}`;

describe('Python plugins', () => {
  const { PATH } = process.env;
  const cwd = scratchFiles({ ...PLUGINS, 'ansible.cfg': '', 'cloud.yml': '# hosts\nplugin: some.cloud.vms' });
  const config = loadAnsibleConfig({ cwd, env: {} });
  const readCloud = () =>
    loadInventory([join(cwd, 'cloud.yml')], { config, vault: new VaultSecrets(), playbookFolders: [cwd] });
  const installed = scratchFiles({
    'bin/ansible': `#!/bin/sh
printf 'ansible [core 2.99.0]\\n ansible python module location = /made/up\\n python version = 3 (%s)\\n' "\${0%/*}/python"`,
    'bin/python': '#!/bin/sh\nPYTHONPATH=${0%/*} exec python3 "$@"',
    'bin/sitecustomize.py': SITE,
  });
  before(() => needProgram('python3'));
  beforeEach(() => (process.env.PATH = `${installed}/bin:${PATH}`));
  afterEach(() => (process.env.PATH = PATH));

  it('get any value and give it back unchanged', () => {
    const host = new PluginHost(config, new VaultSecrets(), assert.fail);
    host.folders.add(cwd);
    host.call('find', ['filter', 'same']);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        ...[fc.constantFrom(null, true, 'x'.repeat(200_000)), fc.bigInt(), fc.double(), fc.string({ unit: 'binary' })],
        fc.constantFrom('2020-02-29', '2020-02-29 01:02:03.000004+05:30').map(readTimestamp),
        fc.uint8Array().map((bytes) => new PyBytes(Buffer.from(bytes))),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.array(tie('value'), { maxLength: 3 }).map(tuple),
        fc
          .array(fc.tuple(fc.oneof(fc.string(), fc.bigInt()), tie('value')), { maxLength: 3 })
          .map((all) => new Map(all)),
      ),
    }));
    const echoes = (each) => assert.deepEqual(host.call('apply', ['filter', 'same', [each], new Map(), null]), each);
    fc.assert(fc.property(value, echoes), { seed: 1, numRuns: 100 });
    host.close();
  });

  it('run in one process, may call each other through variables, and replace a native one', async () => {
    const { messageOf } = await run(
      showing('first', '[0 | pid]'),
      showing('peek', "query('peek', 'inner')", 'vars: {inner: "{{ [0 | pid] }}"}'),
      showing('rest', "['a' | upper, 'a' | ansible.builtin.upper, 'abc' is longer(than=2), hostvars.h2 | kind]"),
    );
    assert.deepEqual(messageOf('peek'), [messageOf('first'), false]);
    assert.deepEqual(messageOf('rest'), ['own a', 'A', true, 'Remote']);
  });

  it('neither get nor give text that is evaluated', async () => {
    const { messageOf } = await run(
      '{set_fact: {text: "{{ 0 | markers }}"}}',
      showing('text', '[text, text | kind]'),
      `{name: condition, debug: {}, when: "{{ '1 == 1' | same }}"}`,
    );
    assert.deepEqual(messageOf('text'), ['{{ 6 * 7 }}', 'Unsafe']);
    assert.match(messageOf('condition'), /marked as unsafe/);
  });

  it('fail their task with file and line, and work again after a crash', async () => {
    const { messageOf } = await run(
      showing('error', '1 | divide(0)', 'ignore_errors: true'),
      showing('crash', '0 | crash', 'ignore_errors: true'),
      showing('again', '[1 | divide(2)]'),
      showing('absent', '1 | some.tools.thing'),
    );
    assert.match(messageOf('error'), /divide: ZeroDivisionError: division by zero\nat .*site.yml:3/);
    assert.match(messageOf('crash'), /Python process .* has ended\nat .*site.yml:4/);
    assert.deepEqual(messageOf('again'), [0.5]);
    assert.match(messageOf('absent'), /tsprov galaxy collection install some\.tools/);
  });

  it("give an inventory's hosts and groups", async () => {
    const inventory = await readCloud();
    inventory.python.close();
    assert.deepEqual(inventory.groupsOf('vm1'), ['inner', 'outer']);
    assert.deepEqual(Object.fromEntries(inventory.variableLayers('vm1').flatMap((layer) => [...layer])), {
      ...{ zone: 1n, note: '{{ 6 * 7 }}', inventory_file: join(cwd, 'cloud.yml'), inventory_dir: cwd },
    });
  });

  it('say what to install where ansible-core does not work', async () => {
    process.env.PATH = `${scratchFiles({ ansible: '#!/bin/sh\necho broken' })}:${PATH}`;
    const { messageOf, everything } = await run(showing('t', '1 | same'));
    assert.match(messageOf('t'), /no filter named 'same'\nat .*site.yml:3\n.*needs ansible-core.*broken/);
    assert.match(everything, /mine.py is left out: it needs ansible-core/);
    await assert.rejects(readCloud(), inputError('cloud.yml:2', /needs ansible-core.*Install ansible-core/));
  });
});
