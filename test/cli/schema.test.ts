import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { clusterVariables, hostVariables } from '../../src/cluster/spec/variables.js';
import { packageFile } from '../../src/core/package-files.js';
import { toValue } from '../../src/values/plain.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('tsprov schema', function () {
  this.timeout(300_000);
  const variables = Object.entries({ ...clusterVariables, ...hostVariables });
  let schema: string;
  before(async () => {
    await needProgram('jsonschema');
    schema = (await tsprov(['schema'])).stdout;
  });

  /** Where a real validator finds fault. */
  function faults(...documents: unknown[]): string[] {
    const files = Object.fromEntries(documents.map((document, index) => [index, JSON.stringify(document)]));
    const instances = Object.keys(files).flatMap((name) => ['-i', name]);
    const { stderr, status } = spawnSync('jsonschema', [...instances, '-F', 'at {error.json_path}\n', 'schema'], {
      cwd: scratchFiles({ ...files, schema }),
      encoding: 'utf8',
    });
    const found = stderr.match(/(?<=^at \$\.).*/gm) ?? [];
    assert.equal(status, found.length > 0 ? 1 : 0, stderr);
    return found.sort();
  }

  it('accepts every sample inventory', () => {
    const samples = readdirSync(packageFile('inventory-samples')).map((name) =>
      parse(readFileSync(packageFile(`inventory-samples/${name}/hosts.yaml`), 'utf8')),
    );
    assert.deepEqual(faults(...samples), []);
  });

  it('accepts whatever tsprov accepts', () => {
    const scalars = [true, 'Yes', 0, 1, 24, '2048', 1.5, 'v1.34.3', '10.0.0.1', 'fd00::1', 'a.example', '/a', 'calico'];
    const values = [...scalars, ...scalars.map((value) => [value]), [], {}, { a: 'b' }, { address: '10.0.0.1' }];
    const accepted = values.map((value) =>
      Object.fromEntries(
        variables.flatMap(([name, { kind }]) => (kind.parse(toValue(value)) === undefined ? [] : [[name, value]])),
      ),
    );
    const everywhere = [null, '', '{{ x }}'].map((value) =>
      Object.fromEntries(variables.map(([name]) => [name, value])),
    );
    const defaults = Object.fromEntries(variables.map(([name, variable]) => [name, variable.default]));
    assert.deepEqual(faults(...accepted, ...everywhere, defaults), []);
  });

  it('points at wrong values, in an inventory and in group_vars', () => {
    const inventory = {
      all: { children: { etcd: { hosts: { node1: { ip: 'eth0' } }, vars: { ipv4_stack: 'maybe' } } } },
    };
    assert.deepEqual(faults(inventory, { kube_network_plugin: 'caliko', kube_apiserver_port: 70000 }), [
      'all.children.etcd.hosts.node1.ip',
      'all.children.etcd.vars.ipv4_stack',
      'kube_apiserver_port',
      'kube_network_plugin',
    ]);
  });
});
