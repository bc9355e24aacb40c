// The expected values are those of ansible-core 2.18.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { openRun } from '../../src/operations/open-run.js';
import { toJson } from '../../src/values/plain.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

const HOSTS = `all:
  vars: {site: x-1}
  children:
    web:
      vars: {tier: front}
      hosts: {a.example: {n: 1, labels: {env: prod, bare: ""}, jobs: [db, "", "a b"], empty: ""}}
  hosts: {b: {n: 2, jobs: []}}`;

async function constructed(settings: string) {
  const cwd = scratchFiles({
    'ansible.cfg': '[defaults]\nfact_caching = jsonfile\nfact_caching_connection = facts',
    'hosts.yml': HOSTS,
    'made.yml': `plugin: constructed\n${settings}`,
    'group_vars/web.yml': 'filed: yes',
    'facts/b': '{"motd": "{{ 6 * 7 }}"}',
  });
  const inventory = ['hosts.yml', 'made.yml'].map((name) => join(cwd, name));
  const opened = await openRun({ inventory, extraVars: ['extra=e'], config: loadAnsibleConfig({ cwd, env: {} }) });
  const made = opened.inventory.groupNames().filter((name) => !['all', 'ungrouped', 'web'].includes(name));
  return {
    groups: made.map((name) => `${name}: ${opened.inventory.hostsOf(name).join()}`).sort(),
    variable: (host: string, name: string) => toJson(opened.run.variables(host).get(name) ?? null),
  };
}

describe('the constructed inventory', () => {
  for (const [settings, ...groups] of [
    ['groups: {big: n > 1, broken: nope.x, filed: filed}', 'big: b'],
    ['use_vars_plugins: true\ngroups: {filed: filed}', 'filed: a.example'],
    ['compose: {d: n}\ngroups: {has-d: d == 2}', 'has_d: b'],
    ['keyed_groups: [{key: site}]', '_x_1: b,a.example'],
    ['leading_separator: false\nkeyed_groups: [{key: tier}]', 'front: a.example'],
    ['use_extra_vars: true\nkeyed_groups: [{key: extra ~ n, prefix: x}]', 'x_e1: a.example', 'x_e2: b'],
    ['keyed_groups: [{key: empty, prefix: e, default_value: d}]', 'e_d: a.example'],
    [
      'keyed_groups: [{key: jobs, prefix: j, default_value: d}]',
      'j_a_b: a.example',
      'j_d: a.example',
      'j_db: a.example',
    ],
    ['keyed_groups: [{key: labels, prefix: t, trailing_separator: no}]', 't_bare: a.example', 't_env_prod: a.example'],
    [
      'keyed_groups: [{key: labels, prefix: t, parent_group: "p_{{ tier }}"}]',
      ...['p_front: a.example', 't_bare_: a.example', 't_env_prod: a.example'],
    ],
  ]) {
    it(settings!.replace('\n', '; '), async () => {
      const sorted = (lines: string[]) => lines.map((line) => line.split(/: |,/).sort());
      assert.deepEqual(sorted((await constructed(settings!)).groups), sorted(groups));
    });
  }

  it('composes variables from the earlier ones and from cached facts, with no lookups', async () => {
    const { variable } = await constructed(
      `compose: {double: n * 2, same: n, next: double, short: inventory_hostname_short, in: group_names, said: motd, home: "lookup('env', 'HOME')"}`,
    );
    const names = ['double', 'same', 'next', 'short', 'in', 'home'];
    assert.deepEqual(
      names.map((name) => variable('a.example', name)),
      ['2', 1, null, 'a', ['web'], null],
    );
    assert.equal(variable('b', 'said'), '{{ 6 * 7 }}');
  });

  for (const [settings, line, message] of [
    ['strict: true\ncompose:\n  x: nope', 4, /Could not set x for host .*'nope' is undefined/],
    ['keyed_groups:\n- key: n', 3, /not the int .*\| string/],
    ['groups: [a]', 2, /groups must be a mapping/],
  ] as const) {
    it(`refuses ${JSON.stringify(settings)}`, () =>
      assert.rejects(constructed(settings), inputError(`made.yml:${line}`, message)));
  }
});
