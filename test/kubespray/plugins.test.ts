// One project with plugins of every kind, under Ansible and under tsprov on the same ansible-core.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';
import { ansibleFolder, collectionsPath } from './ansible.js';

const sealed = (text: string) => encryptVault(Buffer.from(text), { id: 'default', password: Buffer.from('pw') });

const EXPRESSIONS = [
  "['a' | wrap('<', right='>'), 'a' | basename, '/a' | ansible.builtin.basename, 2 | from_role, 3 | my.own.twice]",
  "[['a', 'b'] | map('wrap', '(') | list, [1, 2, 3] | select('above', 1) | list, 'wrap' is filter]",
  "['greeting' | from_context, 'x' | with_environment, nope | or_else('d'), hostvars[inventory_hostname] | port_of]",
  "[{1: 2.0, 'k': [none, true]} | describe, 3 | count_to | list]",
  "query('note', 'plain.txt', 'sealed.txt', suffix='!')",
  "[lookup('note', 'absent', errors='ignore') or 'ignored', query('note', 'plain.txt')]",
  "['a-b' | community.general.unicode_normalize, [1, 1] | community.general.counter]",
  "query('community.general.dependent', {'a': [1, 2]}, {'b': '[item.a * 2]'})",
  '[group_names, groups.cloud, port, token, next_port]',
];

const PROJECT = {
  password: 'pw',
  'filter_plugins/mine.py': `from jinja2 import Undefined, pass_context, pass_environment
class FilterModule:
    def filters(self):
        return {
            "wrap": lambda text, left, right="": left + text + right,
            "basename": lambda text: "own",
            "from_context": pass_context(lambda context, name: context[name]),
            "with_environment": pass_environment(lambda environment, text: environment.variable_start_string[0] + text),
            "or_else": lambda value, other: other if isinstance(value, Undefined) else value,
            "port_of": lambda variables: variables["port"],
            "describe": lambda value: repr(dict(value)),
            "count_to": lambda end: (number for number in range(end)),
        }`,
  'test_plugins/mine.py': 'class TestModule:\n    def tests(self): return {"above": lambda a, b: a > b}',
  'roles/r/filter_plugins/other.py': 'class FilterModule:\n    def filters(self): return {"from_role": lambda a: -a}',
  'roles/r/tasks/main.yml': '[]',
  'collections/ansible_collections/my/own/plugins/filter/all.py':
    'class FilterModule:\n    def filters(self): return {"twice": lambda a: 2 * a}',
  'lookup_plugins/note.py': `DOCUMENTATION = """
name: note
options: {suffix: {description: x, type: str, vars: [{name: note_suffix}]}}
"""
from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        self.set_options(var_options=variables, direct=options)
        paths = [self.find_file_in_search_path(variables, "files", term, True) for term in terms]
        if None in paths:
            raise AnsibleError("no such note")
        return [self._loader._get_file_contents(path)[0].decode() + self.get_option("suffix") for path in paths]`,
  'files/plain.txt': 'plain',
  'files/sealed.txt': sealed('sealed'),
  'inventory_plugins/sky.py': `DOCUMENTATION = """
name: sky
extends_documentation_fragment: [constructed]
options: {plugin: {description: x}, token: {description: x}}
"""
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable
class InventoryModule(BaseInventoryPlugin, Constructable):
    NAME = "sky"
    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        for name, port in ("vm2", 2), ("vm1", 1):
            inventory.add_host(name, inventory.add_group("cloud"))
            inventory.set_variable(name, "port", port)
            inventory.set_variable(name, "token", str(self.get_option("token")))
            self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {}, name)`,
  'hosts/1-sky.yml': `plugin: sky\nkeyed_groups: [{key: port | string, prefix: p}]\ntoken: !vault |\n${sealed('t').replace(/^/gm, '  ')}`,
  'hosts/2-made.yml': 'plugin: constructed\ncompose: {next_port: "[port + 1]"}\ngroups: {low: port < 2}',
  'site.yml': JSON.stringify([
    {
      ...{ hosts: 'vm1', connection: 'local', gather_facts: false, roles: ['r'] },
      vars: {
        ansible_python_interpreter: '{{ ansible_playbook_python }}',
        greeting: "{{ 'hi' | wrap('-') }}",
        note_suffix: '?',
        all: EXPRESSIONS.map((each) => `{{ ${each} }}`),
      },
      tasks: [{ copy: { dest: '{{ playbook_dir }}/{{ out }}', content: '{{ all | to_json }}' } }],
    },
  ]),
};

describe("people's Python plugins", function () {
  this.timeout(600_000);

  it('give what they give under Ansible', async () => {
    const cwd = scratchFiles(PROJECT);
    const env = { PATH: `${ansibleFolder()}:${process.env.PATH}`, ANSIBLE_COLLECTIONS_PATH: collectionsPath() };
    const words = (out: string) => ['-i', 'hosts', 'site.yml', '--vault-password-file', 'password', '-e', `out=${out}`];
    const ours = await tsprov(['playbook', ...words('ours')], { cwd, env });
    assert.deepEqual([ours.exitCode, ours.stderr], [0, ''], ours.stdout + ours.stderr);
    const theirs = spawnSync('ansible-playbook', words('theirs'), {
      cwd,
      env: { ...process.env, ...env },
      encoding: 'utf8',
    });
    assert.equal(theirs.status, 0, theirs.stdout + theirs.stderr);
    const read = (name: string) => JSON.parse(readFileSync(join(cwd, name), 'utf8'));
    assert.deepEqual(read('ours'), read('theirs'));
  });
});
