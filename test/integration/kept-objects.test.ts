import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Etcd3 } from 'etcd3';
import { inspectAddOnResources, isLeftAlone } from '../../src/cluster/components/add-ons/install.js';
import { ADD_ONS } from '../../src/cluster/spec/add-ons/index.js';
import { sentenceOf } from '../../src/cluster/hosts/change.js';
import { inspectObjects } from '../../src/cluster/kube-api/apply-objects.js';
import { encryptionFile } from '../../src/cluster/components/control-plane/options.js';
import {
  collectionsOf,
  objectPath,
  rewriteObjects,
  staleKeys,
} from '../../src/cluster/components/control-plane/encryption/stored-objects.js';
import { withInstalledCertificates } from '../../src/cluster/components/network/chart-certificates.js';
import { startApiServer } from '../support/api-server.js';
import { certify, etcdFiles } from '../support/openssl.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('objects that a real API server already has', function () {
  this.timeout(600_000);
  let started: Awaited<ReturnType<typeof startApiServer>>;
  const converge = async (...objects: object[]) =>
    (await inspectObjects(started.cluster, 'all', objects as never)).apply(started.cluster);
  const definitions = ADD_ONS.metallb.resources!.kinds.map(({ apiVersion, kind }) => {
    const [plural, name] = [`${kind.toLowerCase()}s`, apiVersion.split('/')[1]];
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    return {
      ...{ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' },
      metadata: { name: `${plural}.metallb.io` },
      spec: {
        ...{ group: 'metallb.io', scope: 'Namespaced', names: { kind, plural } },
        versions: [{ name, served: true, storage: true, schema }],
      },
    };
  });

  before(async () => {
    const variables = { kube_encrypt_secret_data: true, kube_encryption_resources: ['*.*'] };
    started = await startApiServer('1.34.3', () => variables);
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'metallb-system' } };
    const own = ADD_ONS.metallb.resources!.kinds.map((kind) => ({
      ...kind,
      metadata: { name: 'own', namespace: 'metallb-system' },
    }));
    // These have no field, and so no manager: they stand for a user's.
    await converge(namespace, ...definitions, ...own);
  });
  after(() => started?.stop());

  it("include a user's own Argo CD, which is left alone unless the inventory hands it over", async () => {
    const { api, cluster } = started;
    assert.equal(await isLeftAlone(cluster, 'argocd'), false);
    const spec = {
      ...definitions[0]!.spec,
      group: 'argoproj.io',
      names: { kind: 'Application', plural: 'applications' },
    };
    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    await api.send('POST', path, { metadata: { name: 'applications.argoproj.io' }, spec });
    const handedOver = { ...cluster, settings: { ...cluster.settings, tsprov_manage: ['argocd'] } };
    assert.deepEqual([await isLeftAlone(cluster, 'argocd'), await isLeftAlone(handedOver, 'argocd')], [true, false]);
  });

  it('are found in clear text and stored anew, whatever their kind', async () => {
    const etcd = new Etcd3({ hosts: started.etcdUrl, grpcOptions: { 'grpc.enable_http_proxy': 0 } });
    const plain = [
      ['secrets/default/old', 'v1', 'Secret', { data: { word: btoa('sesame') }, type: 'Opaque', immutable: true }],
      ['minions/old', 'v1', 'Node', {}],
      ['clusterroles/old', 'rbac.authorization.k8s.io/v1', 'ClusterRole', {}],
      ['metallb.io/bgppeers/default/old', 'metallb.io/v1beta2', 'BGPPeer', {}],
    ] as const;
    const text = readFileSync(started.root + encryptionFile(started.cluster.settings), 'utf8');
    const stale = async () => {
      const collections = await collectionsOf(started.api, text, 'writes', '/registry');
      const keys = await Promise.all(collections.map(({ keyPrefix }) => staleKeys(etcd, keyPrefix, 'writes')));
      return collections.flatMap((each, index) => keys[index]!.map((key) => objectPath(each, key))).sort();
    };
    try {
      for (const [key, apiVersion, kind, rest] of plain) {
        const metadata = {
          name: 'old',
          uid: kind,
          generation: 1,
          ...(key.includes('default') && { namespace: 'default' }),
        };
        await etcd.put(`/registry/${key}`).value(JSON.stringify({ apiVersion, kind, metadata, ...rest }));
      }
      const paths = await stale();
      assert.deepEqual(paths, [
        '/api/v1/namespaces/default/secrets/old',
        '/api/v1/nodes/old',
        '/apis/metallb.io/v1beta2/namespaces/default/bgppeers/old',
        '/apis/rbac.authorization.k8s.io/v1/clusterroles/old',
      ]);
      await rewriteObjects(started.api, [...paths, '/api/v1/nodes/deleted-meanwhile']);
      assert.deepEqual(await stale(), []);
      assert.deepEqual(await staleKeys(etcd, '/registry/secrets/', 'reads'), ['/registry/secrets/default/old']);
      assert.deepEqual((await started.api.get<{ data: object }>(paths[0]!))!.data, { word: btoa('sesame') });
    } finally {
      etcd.close();
    }
  });

  it("leave with MetalLB's configuration, unless a Service would lose its address", async () => {
    const converged = async (...pools: string[]) => {
      const addressPools = Object.fromEntries(pools.map((name) => [name, { ip_range: ['192.0.2.0/30'] }]));
      const settings = { ...started.cluster.settings, metallb_config: { address_pools: addressPools, layer2: pools } };
      const cluster = { ...started.cluster, settings } as typeof started.cluster;
      const change = await inspectAddOnResources(cluster, 'metallb');
      await change.apply(cluster);
      return change.steps.map(sentenceOf);
    };
    const removal = (name: string) =>
      ['L2Advertisement', 'IPAddressPool'].map((kind) => `remove ${kind} metallb-system/${name}`);
    await converged('a', 'b');
    const annotations = { 'metallb.io/ip-allocated-from-pool': 'a' };
    const service = { metadata: { name: 'shop', annotations }, spec: { ports: [{ port: 80 }] } };
    await started.api.send('POST', '/api/v1/namespaces/default/services', service);
    assert.deepEqual(await converged('a'), removal('b'));
    assert.deepEqual(await converged(), []);
    await started.api.delete('/api/v1/namespaces/default/services/shop');
    assert.deepEqual(await converged(), removal('a'));
    assert.deepEqual(await converged(), []);
  });

  it("keep the certificates that a chart made, until their names or the user's CA change", async () => {
    const certificate = async (name: string) => {
      const files = await certify(etcdFiles(`${scratchFiles({})}/a`), { subject: `/CN=${name}`, extensions: [] });
      return readFileSync(files.certificate, 'base64');
    };
    const chart = (name: string, authority?: string) => async () => [
      {
        ...{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'hubble', namespace: 'kube-system' } },
        data: { 'ca.crt': authority ?? (await certificate('ca')), 'tls.crt': await certificate(name) },
      },
    ];
    const isReplaced = async (render: ReturnType<typeof chart>) => {
      const objects = await withInstalledCertificates(started.api, await render(), render);
      const change = await inspectObjects(started.cluster, 'the chart', objects);
      await change.apply(started.cluster);
      return change.steps.length > 0;
    };
    const authority = await certificate('ca');
    const replaced: boolean[] = [];
    for (const render of [chart('a'), chart('a'), chart('b'), chart('b', authority), chart('b', authority)])
      replaced.push(await isReplaced(render));
    assert.deepEqual(replaced, [true, false, true, true, false]);
  });
});
