import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLab } from '../../src/lab/index.js';
import { labDirectory, labShape, type ShapeOptions } from '../../src/lab/options.js';
import { testClusterVariables } from '../../src/lab/test-cluster/variables.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

describe("a lab's options", () => {
  for (const [options, controlPlane, workers, etcd] of [
    [{ nodes: 1 }, 'node1', 'node1', 'node1'],
    [{ nodes: 2 }, 'node1', 'node2', 'node1'],
    [{ nodes: 4 }, 'node1', 'node2,node3,node4', 'node1,node2,node3'],
    [{ nodes: 4, controlPlanes: 3 }, 'node1,node2,node3', 'node4', 'node1,node2,node3'],
    [{ nodes: 2, controlPlanes: 2 }, 'node1,node2', 'node1,node2', 'node1'],
    [{ nodes: 3, groups: { controlPlane: ['node2', 'node3'], etcd: ['node1'] } }, 'node2,node3', 'node1', 'node1'],
  ] as const) {
    it(`groups ${JSON.stringify(options)}`, () => {
      const { groups } = labShape(options);
      assert.deepEqual([groups.controlPlane, groups.workers, groups.etcd].map(String), [controlPlane, workers, etcd]);
    });
  }

  for (const [options, message] of [
    [{ nodes: 0 }, /from 1 to 4 hosts/],
    [{ nodes: 5 }, /from 1 to 4 hosts/],
    [{ nodes: 2, controlPlanes: 3 }, /from 1 to 2 control-plane hosts, not 3/],
    [{ nodes: 201, kind: 'ssh' }, /from 1 to 200 hosts/],
    [{ kind: 'vm' }, /ssh, systemd, node/],
    [{ packages: ['curl; true'] }, /not the name of a Debian package/],
    [{ networks: [{ name: 'back' }, { name: 'back' }] }, /its own name/],
    [{ networks: [{ name: 'back', hosts: ['node9'] }] }, /no host called 'node9'/],
    [{ groups: { etcd: ['etcd1'] } }, /no host called 'etcd1'/],
    [{ kubeVersion: '1.33' }, /not a full version/],
  ] as const) {
    it(`refuses ${JSON.stringify(options)}`, () => {
      assert.throws(() => labShape(options as ShapeOptions), inputError('', message));
    });
  }

  it('refuses a folder whose path would be expanded', () => {
    for (const dir of ['100%', '${HOME}', '{{ x }}']) assert.throws(() => labDirectory(dir), inputError('', /misread/));
  });

  it("never overwrites the user's own inventory", async () => {
    const dir = scratchFiles({ 'hosts.yaml': 'mine' });
    await assert.rejects(createLab({ dir }), inputError('hosts.yaml', /not from a lab/));
    assert.equal(readFileSync(join(dir, 'hosts.yaml'), 'utf8'), 'mine');
  });

  it('names a record that is damaged', async () => {
    const dir = scratchFiles({ 'lab.json': '{"id":' });
    await assert.rejects(createLab({ dir }), inputError('lab.json', /not the record of a lab/));
  });
});

describe("a test cluster's StorageClass", () => {
  for (const [route, own, expected] of [
    ['publishers', {}, true],
    ['publishers', { local_path_provisioner_enabled: false }, false],
    ['packages', {}, undefined],
  ] as const) {
    it(`is ${expected} with ${route} and ${JSON.stringify(own)}`, () =>
      assert.equal(
        testClusterVariables(route, labShape({ kind: 'node' }), own).local_path_provisioner_enabled,
        expected,
      ));
  }
});

describe("a test cluster's controller manager", () => {
  const quick = { 'kube-api-qps': '200', 'kube-api-burst': '400' };
  for (const [controlPlanes, own, expected] of [
    [1, undefined, { 'leader-elect': 'false', ...quick }],
    [3, undefined, quick],
    [1, { v: '4' }, { v: '4' }],
  ] as const) {
    it(`has the flags ${Object.keys(expected).join(', ')} on ${controlPlanes} of the hosts`, () => {
      const given = own ? { kube_kubeadm_controller_extra_args: own } : {};
      const variables = testClusterVariables('packages', labShape({ kind: 'node', controlPlanes }), given);
      assert.deepEqual(variables.kube_kubeadm_controller_extra_args, expected);
    });
  }
});
