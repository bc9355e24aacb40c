import assert from 'node:assert/strict';
import fc from 'fast-check';
import * as endpoints from '../../../src/cluster/spec/addresses/endpoints.js';
import { etcdEnvironment } from '../../../src/cluster/components/etcd/configuration.js';
import { nextStep } from '../../../src/cluster/components/etcd/next.js';
import { clusterConfiguration } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { bare, view } from '../etcd/views.js';
import { hostSpec, plannedCluster } from '../specs.js';

const hostOf = (url: string) => new URL(url).hostname.replace(/^\[|\]$/g, '');
const VARIABLES = [
  'ip',
  'ip6',
  'access_ip',
  'access_ip6',
  'advertise_ip',
  'etcd_access_address',
  'kube_apiserver_address',
];

const anyCluster = fc
  .record({
    families: fc.constantFrom([4] as const, [6] as const, [4, 6] as const),
    hosts: fc.array(fc.record({ set: fc.subarray(VARIABLES), named: fc.boolean() }), { minLength: 1, maxLength: 5 }),
  })
  .map(({ families, hosts }) => {
    const specs = hosts.map(({ set, named }, n) => {
      const value = (variable: string) => {
        const k = VARIABLES.indexOf(variable) + 1;
        if (named && variable.includes('access')) return `h${n}.zone${k}.test`;
        const isIpv6 = variable.endsWith('6') || (!/^(access_)?ip$/.test(variable) && families[0] === 6);
        return isIpv6 ? `fd00:${k}::${n + 1}` : `10.${k}.0.${n + 1}`;
      };
      return hostSpec(`h${n}`, Object.fromEntries(set.map((variable) => [variable, value(variable)])));
    });
    return plannedCluster(specs, {}, families);
  });

describe('what is derived from the address plan', () => {
  it("agrees for any plan: etcd's URLs, its initial cluster, the API servers' list and the certificates", () => {
    const property = fc.property(anyCluster, (cluster) => {
      const hosts = cluster.hosts.map((host, n) =>
        bare(n, { host: host.name, memberName: host.name, peerUrl: endpoints.etcdPeerUrl(host) }),
      );
      const step = nextStep(view(hosts));
      assert.ok(step.kind === 'bootstrap');
      for (const [index, host] of cluster.hosts.entries()) {
        const env = Object.fromEntries(etcdEnvironment(host, host.name, step.launches[index]!.initial));
        assert.ok(
          env.ETCD_INITIAL_CLUSTER!.split(',').includes(`${env.ETCD_NAME}=${env.ETCD_INITIAL_ADVERTISE_PEER_URLS}`),
        );
        assert.equal(hostOf(env.ETCD_LISTEN_PEER_URLS!), host.addresses.bind.value);
        const urls = Object.entries(env).flatMap(([name, value]) =>
          /URLS|ENDPOINTS/.test(name) ? value.split(',') : [],
        );
        for (const url of urls) assert.ok(endpoints.etcdCertificateNames(host).includes(hostOf(url)), url);

        const kubeadm = JSON.parse(JSON.stringify(clusterConfiguration(cluster, host)));
        assert.equal(kubeadm.etcd.external.endpoints[index], env.ETCD_ADVERTISE_CLIENT_URLS);
        const dialled = [
          hostOf(`https://${kubeadm.controlPlaneEndpoint}`),
          host.addresses.apiServer.value,
          host.addresses.access.value,
        ];
        for (const name of dialled) assert.ok(endpoints.apiServerCertificateNames(cluster).includes(name), name);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  const one = [hostSpec('a', { ip: '10.0.0.1', access_ip: '10.1.0.1' })];
  const two = [...one, hostSpec('b')];
  const balancer = { address: '10.0.0.9', port: 8443 };
  const cases = [
    ['one API server', plannedCluster(one), '10.1.0.1:6443'],
    ['several', plannedCluster(two), '127.0.0.1:6443'],
    ['several without the proxy', plannedCluster(two, { loadbalancer_apiserver_localhost: false }), '10.1.0.1:6443'],
    ['a balancer', plannedCluster(two, { loadbalancer_apiserver: balancer }), '10.0.0.9:8443'],
    [
      'a named balancer',
      plannedCluster(two, { loadbalancer_apiserver: balancer, apiserver_loadbalancer_domain_name: 'lb' }),
      'lb:8443',
    ],
  ] as const;
  for (const [name, cluster, expected] of cases) {
    it(`with ${name}, nodes dial ${expected}`, () =>
      assert.equal(endpoints.hostPort(endpoints.controlPlaneEndpoint(cluster)), expected));
  }

  it('a joining host is never told of a loopback address', () => {
    const told = cases.map(([, cluster]) => endpoints.hostPort(endpoints.joinEndpoint(cluster)));
    assert.deepEqual(told, ['10.1.0.1:6443', '10.1.0.1:6443', '10.1.0.1:6443', '10.0.0.9:8443', 'lb:8443']);
    const urls = ['https://127.0.0.1:6443', 'https://10.9.9.2:6443', 'https://10.9.9.7:6443'];
    assert.deepEqual(
      urls.map((url) => endpoints.isUsableJoinUrl(plannedCluster(two), url)),
      [false, true, false],
    );
  });
});
