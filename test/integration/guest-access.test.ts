import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Agent, request } from 'undici';
import { grantAccess, listAccess, revokeAccess } from '../../src/cluster/components/control-plane/guest-access.js';
import { yamlObject } from '../../src/cluster/spec/objects/yaml.js';
import { grantRequest, type WantedAccess } from '../../src/operations/access/request.js';
import { savePrivately } from '../../src/operations/local-file.js';
import { startApiServer } from '../support/api-server.js';
import { eventually } from '../support/cluster.js';
import { mustSucceed } from '../support/tsprov.js';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const ACCOUNTS = '/api/v1/namespaces/tsprov-access/serviceaccounts';

describe('access for others, on a real API server', function () {
  this.timeout(600_000);
  let started: Awaited<ReturnType<typeof startApiServer>>;
  let cluster: typeof started.cluster;
  const warnings: string[] = [];

  before(async () => {
    started = await startApiServer('1.34.3', () => ({ kube_encrypt_secret_data: true }));
    const { api, root, port } = started;
    const admin = join(root, 'etc/kubernetes/admin.conf');
    copyFileSync(join(root, 'etc/kubernetes/super-admin.conf'), admin);
    const settings = { ...started.cluster.settings, tsprov_admin_address: `127.0.0.1:${port}` };
    cluster = { ...started.cluster, settings, emit: ({ message }) => warnings.push(message) };
    // The roles view, edit and admin are empty until this controller has filled them.
    const only = ['--controllers=clusterrole-aggregation', '--secure-port=0', '--leader-elect=false'];
    started.start(['kube-controller-manager', `--kubeconfig=${admin}`, `--master=https://127.0.0.1:${port}`, ...only]);
    for (const name of ['shop', 'bank']) await api.send('POST', '/api/v1/namespaces', { metadata: { name } });
    await eventually(async () =>
      assert.match(JSON.stringify(await api.get(`${RBAC}/clusterroles/admin`)), /"pods\/log"/),
    );
  });
  after(() => started?.stop());

  /** Gives the status of a request that goes by nothing but the new kubeconfig. */
  async function holderOf(wanted: WantedAccess) {
    let text = '';
    const grant = await grantAccess(cluster, grantRequest(wanted), async (made) => void (text = made));
    const { clusters, users, contexts } = yamlObject(text);
    const [{ server, 'certificate-authority-data': authority }, { token }] = [clusters[0].cluster, users[0].user];
    const ask = async (method: string, path: string, body?: object) => {
      const dispatcher = new Agent({ connect: { ca: Buffer.from(authority, 'base64') } });
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const response = await request(server + path, { dispatcher, method, headers, body: JSON.stringify(body) });
      await response.body.dump();
      await dispatcher.close();
      return response.statusCode;
    };
    return { ask, grant, token, text, namespace: contexts[0].context.namespace };
  }
  const pods = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;

  for (const [role, namespace, allowed] of [
    ['view', 'shop', 'read'],
    ['view', undefined, 'read elsewhere'],
    ['edit', 'shop', 'read secrets write'],
    ['admin', 'shop', 'read secrets write roles'],
    ['cluster-admin', undefined, 'read elsewhere secrets write roles nodes accounts'],
  ] as const) {
    it(`gives ${role} in ${namespace ?? 'every namespace'}, and no more`, async () => {
      const holder = await holderOf({ name: 'table', role, namespace });
      await eventually(async () => assert.equal(await holder.ask('GET', pods('shop')), 200), 20);
      const statuses = {
        read: await holder.ask('GET', pods('shop')),
        elsewhere: await holder.ask('GET', pods('bank')),
        secrets: await holder.ask('GET', '/api/v1/namespaces/shop/secrets'),
        write: await holder.ask('POST', '/api/v1/namespaces/shop/configmaps', { metadata: { generateName: 'a' } }),
        roles: await holder.ask('GET', `${RBAC}/namespaces/shop/rolebindings`),
        nodes: await holder.ask('GET', '/api/v1/nodes'),
        accounts: await holder.ask('POST', `${ACCOUNTS}/${holder.grant.user.split(':')[3]}/token`, { spec: {} }),
      };
      assert.equal(
        Object.keys(statuses)
          .filter((name) => statuses[name] !== 403)
          .join(' '),
        allowed,
      );
      assert.deepEqual([holder.namespace, warnings], [namespace, []]);
    });
  }

  it("lasts as long as it says, and holds nothing of the admin's", async () => {
    const { grant, token, text } = await holderOf({ name: 'brief', ttl: '10m' });
    const { iat, exp } = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());
    assert.deepEqual([exp - iat, Date.parse(grant.expires) / 1000], [600, exp]);
    assert.doesNotMatch(text, /client-(key|certificate)/);
  });

  it('is listed, gains nothing from a later grant, and ends when it is revoked', async () => {
    const name = 'Alice@example.com';
    const [first, second] = [
      await holderOf({ name, namespace: 'shop' }),
      await holderOf({ name, namespace: 'bank', ttl: '9h' }),
    ];
    const other = await holderOf({ name: 'bob', namespace: 'shop' });
    await eventually(async () => assert.equal(await other.ask('GET', pods('shop')), 200), 20);
    const statuses = () =>
      Promise.all([first.ask('GET', pods('shop')), first.ask('GET', pods('bank')), second.ask('GET', pods('bank'))]);
    assert.deepEqual(await statuses(), [200, 403, 200]);
    const listed = async () => (await listAccess(cluster)).filter((grant) => grant.name === name);
    assert.deepEqual(await listed(), [first.grant, second.grant]);

    await assert.rejects(revokeAccess(cluster, 'alice'), /there is no access for 'alice'/);
    assert.equal((await revokeAccess(cluster, name)).length, 2);
    for (const status of await statuses()) assert.ok([401, 403].includes(status), String(status));
    assert.deepEqual([await listed(), await other.ask('GET', pods('shop'))], [[], 200]);
    assert.doesNotMatch(JSON.stringify(await started.api.list(`${RBAC}/rolebindings`)), /alice/);
  });

  it('leaves nothing after a failure, and clears away what has ended', async () => {
    const { api } = started;
    const { grant } = await holderOf({ name: 'gone' });
    const annotations = { 'tsprov/grant': JSON.stringify({ ...grant, expires: '2020-01-01T00:00:00Z' }) };
    await api.patch(`${ACCOUNTS}/${grant.user.split(':')[3]}`, { metadata: { annotations } });
    assert.doesNotMatch(JSON.stringify(await listAccess(cluster)), /gone/);
    await assert.rejects(holderOf({ name: 'gone', namespace: 'shpo' }), /has no namespace shpo/);
    const unwritable = (text: string) => savePrivately(join(started.root, 'etc/kubernetes/admin.conf/x'), text);
    await assert.rejects(grantAccess(cluster, grantRequest({ name: 'gone' }), unwritable), /cannot be saved/);
    assert.doesNotMatch(
      JSON.stringify([await api.list(ACCOUNTS), await api.list(`${RBAC}/clusterrolebindings`)]),
      /gone-/,
    );
  });

  it('warns of a role that leads to cluster-admin', async () => {
    await holderOf({ name: 'carol', role: 'edit' });
    assert.match(warnings.join(), /carol can become cluster-admin/);
  });

  it('is in a snapshot of which etcd verify tells the cluster and the time', async () => {
    const { api, root, etcdUrl } = started;
    const data = { ClusterConfiguration: 'apiVersion: kubeadm.k8s.io/v1beta4\nclusterName: shop.example\nkind: x\n' };
    await api.send('POST', '/api/v1/namespaces/kube-system/configmaps', { metadata: { name: 'kubeadm-config' }, data });
    await api.send('POST', '/api/v1/namespaces/shop/secrets', { metadata: { name: 'key' } });
    const renewedAt = async () =>
      (await api.list('/apis/coordination.k8s.io/v1/leases'))
        .map(({ spec }) => `${spec.renewTime.slice(0, 19)}.000Z`)
        .sort((left, right) => left.localeCompare(right))
        .at(-1);
    const [file, before] = [join(root, 'saved.db'), await renewedAt()];
    await promisify(execFile)(join(started.bin, 'etcdctl'), ['--endpoints', etcdUrl, 'snapshot', 'save', file], {
      env: {},
    });
    const after = await renewedAt();
    const { snapshot } = await mustSucceed(['etcd', 'verify', file]);
    const { metadata } = await api.get('/api/v1/namespaces/kube-system');
    assert.deepEqual(
      [snapshot.clusterName, snapshot.clusterUid, snapshot.holdsCiphertext],
      ['shop.example', metadata.uid, true],
    );
    assert.ok(before <= snapshot.lastActiveAt && snapshot.lastActiveAt <= after, snapshot.lastActiveAt);
  });
});
