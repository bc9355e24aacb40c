import assert from 'node:assert/strict';
import * as api from '../../src/index.js';
import { apply, doctor, lab, plan, TsprovError } from '../../src/index.js';
import { freePort } from '../transport/sshd.js';

describe('the calls that work on a cluster', () => {
  const inventoryOf = (node1: object) => {
    const hosts = { node1 };
    return { etcd: { hosts }, kube_control_plane: { hosts }, kube_node: { hosts } };
  };
  const details = new Map([
    [apply, { changed: 0, aftermath: null, kubeconfig: null, kubeconfigFile: null }],
    [plan, { changed: 0, summary: [], changes: [] }],
    [doctor, {}],
  ]);

  for (const [call, expected] of details) {
    it(`${call.name} names a host that refuses SSH, in its result and its last event`, async () => {
      const inventory = inventoryOf({
        ansible_host: '127.0.0.1',
        ansible_port: await freePort(),
        ip: '',
        access_ip: null,
      });
      const events = [];
      const { findings, ...rest } = await call({ inventory, etcdOnly: true, onEvent: (event) => events.push(event) });
      assert.deepEqual(rest, { ok: false, ...expected });
      assert.deepEqual(
        findings.filter(({ severity }) => severity === 'error').map(({ code, hosts }) => `${code} ${hosts.join()}`),
        ['ssh-unreachable node1'],
      );
      assert.deepEqual(events.at(-1).findings, findings);
    });
  }

  for (const call of [apply, plan]) {
    it(`${call.name} passes on limit and bundle`, async () => {
      const inventory = inventoryOf({ ansible_host: '127.0.0.1', ansible_port: await freePort() });
      assert.equal((await call({ inventory, limit: 'node2' })).findings.at(-1).code, 'limit-empty');
      assert.match((await call({ inventory, bundle: 'a\nb' })).findings[0].message, /^tsprov_bundle is/);
    });
  }

  it('validate names the hosts and their roles, with no connection', async () => {
    const { ok, hosts } = await api.validate({
      inventory: inventoryOf({ ansible_host: '127.0.0.1', ip: '192.0.2.1' }),
    });
    assert.deepEqual([ok, hosts], [true, [{ name: 'node1', roles: ['etcd', 'control-plane', 'worker'] }]]);
  });

  for (const [call, options, message] of [
    [api.snapshot, {}, /the option file is missing/],
    [api.restore, { file: '', confirm: true }, /the option file is missing/],
    [api.removeNode, { names: [], confirm: true }, /the option names is missing/],
    [api.reset, { confirm: 'no' }, /the option confirm has the type string/],
    [api.kubeconfig, { name: 'alice' }, /there is no option name/],
    [api.grantAccess, { name: '' }, /the option name is missing/],
    [api.grantAccess, { name: 'alice', namespace: '' }, /'' is not the name of a namespace/],
    [api.revokeAccess, {}, /the option name is missing/],
  ] as const) {
    it(`${call.name} refuses ${JSON.stringify(options)}`, async () => {
      const inventory = inventoryOf({ ansible_host: '127.0.0.1', ansible_port: await freePort() });
      const { ok, findings } = await call({ inventory, ...options });
      assert.equal(ok, false);
      assert.match(findings.at(-1).message, message);
    });
  }

  it("evaluates an object's templates with the program's filters", async () => {
    const inventory = inventoryOf({ ansible_host: '127.0.0.1', ip: '{{ 300 | inNetwork }}' });
    const { findings } = await plan({ inventory, filters: { inNetwork: (last: number) => `127.0.0.${last}` } });
    assert.match(findings[0].message, /^ip is '127.0.0.300', which is not an IPv4 address/);
  });
});

describe('lab', () => {
  it('rejects with findings', async () => {
    await assert.rejects(
      lab({ nodes: 0 }),
      (error) => error instanceof TsprovError && error.findings[0].message.includes('not 0'),
    );
  });
});
