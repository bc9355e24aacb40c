import assert from 'node:assert/strict';
import { dial } from '../../../../src/cluster/checks/network/prove.js';
import { balancerFindings } from '../../../../src/cluster/checks/network/balancer.js';
import { plannedConnections } from '../../../../src/cluster/checks/network/connections.js';
import { failuresOf, sourceIsAtFault } from '../../../../src/cluster/checks/network/failures.js';
import type { Attempt } from '../../../../src/cluster/checks/network/prove.js';
import { isProxied, parseProxyVariables } from '../../../../src/cluster/checks/network/proxy.js';
import { overlapsOn } from '../../../../src/cluster/checks/network/routes.js';
import type { DialOutcome } from '../../../../src/cluster/hosts/reach.js';
import { parseIpNetwork } from '../../../../src/values/ip.js';
import { hostSpec, plannedCluster } from '../../specs.js';

const worker = (name: string) => hostSpec(name, {}, { isEtcd: false, isControlPlane: false });
const members = () => ['a', 'b', 'c'].map((name) => hostSpec(name));

function attemptsOf(
  cluster: ReturnType<typeof plannedCluster>,
  fault: (route: string) => DialOutcome | false,
  server = 'listener',
) {
  return plannedConnections(cluster, true).map((connection) => {
    const { from, to, port, address } = connection;
    const outcome = fault(`${from.name}>${to?.name ?? 'balancer'}:${port}`) || { kind: 'passed' };
    return { ...connection, dialled: address.value, server: to ? server : 'none', outcome } as Attempt;
  });
}

describe('the connections to prove', () => {
  it('include every ordered pair of members, and each member to itself', () => {
    const peers = plannedConnections(plannedCluster(members()), false).filter(({ port }) => port === 2380);
    assert.equal(
      peers
        .map(({ from, to }) => from.name + to!.name)
        .sort()
        .join(),
      'aa,ab,ac,ba,bb,bc,ca,cb,cc',
    );
  });

  it('grow by the same number with each worker', () => {
    const [few, more, most] = [10, 110, 210].map((count) => {
      const workers = Array.from({ length: count }, (_, index) => worker(`w${index}`));
      return plannedConnections(plannedCluster([...members(), ...workers]), true).length;
    }) as [number, number, number];
    assert.equal(most - more, more - few);
  });

  it("go to the API server's access address and to the one that it publishes", () => {
    const cluster = plannedCluster([hostSpec('a', { access_ip: '10.9.8.1' }), worker('w')]);
    const fromWorker = plannedConnections(cluster, true).filter(
      ({ from, service }) => from.name === 'w' && service === 'api',
    );
    assert.deepEqual(
      fromWorker.map(({ address }) => address.value),
      ['10.9.9.1', '10.9.8.1'],
    );
  });
});

describe('who is at fault where no rule says', () => {
  const cases: [string, RegExp, string][] = [
    ['a port that all find closed', />b:2380/, 'b'],
    ['one direction of one pair', /a>b:2380/, 'b'],
    ['a member that reaches no peer', /b>[ac]:2380/, 'b'],
    ['a member that is cut off', /b>[^b]|[^b]>b/, 'b'],
    ['a worker that is cut off', /w>|>w/, 'w'],
    ['a port that is closed everywhere', /:2380/, 'a,b,c'],
  ];
  for (const [title, dropped, expected] of cases) {
    it(title, () => {
      const attempts = attemptsOf(
        plannedCluster([...members(), worker('w')]),
        (route) => dropped.test(route) && { kind: 'dropped' },
      );
      const isSource = sourceIsAtFault(attempts);
      const culprits = failuresOf(attempts).map((failure) => (isSource(failure) ? failure.from : failure.to).name);
      assert.equal([...new Set(culprits)].sort().join(), expected);
    });
  }

  it('is nobody where a port refuses because nothing listens', () => {
    const refused = () => ({ kind: 'failed', error: 'Connection refused' }) as const;
    const cluster = plannedCluster(members(), { kube_network_plugin: 'bridge' });
    assert.deepEqual(failuresOf(attemptsOf(cluster, refused, 'none')), []);
    assert.notDeepEqual(failuresOf(attemptsOf(cluster, refused, 'program')), []);
  });
});

describe('a balancer', () => {
  const cluster = plannedCluster(members(), { loadbalancer_apiserver: { address: '10.9.7.1', port: 443 } });
  const cases: [string, RegExp, DialOutcome['kind'], string, string][] = [
    ['without a backend before the install', />balancer/, 'closed', 'listener', 'warning '],
    ['without a backend although the API servers run', />balancer/, 'closed', 'program', 'error '],
    ['without a backend because they are down', />balancer/, 'closed', 'none', ''],
    ['that does not loop back', /a>balancer/, 'dropped', 'listener', 'error a'],
  ];
  for (const [title, routes, kind, server, expected] of cases) {
    it(title, () => {
      const attempts = attemptsOf(cluster, (route) => routes.test(route) && ({ kind } as DialOutcome), server);
      const found = balancerFindings(attempts, { cluster, absent: [] } as never);
      assert.equal(found.map(({ severity, hosts }) => `${severity} ${hosts.join()}`).join(), expected);
    });
  }
});

describe('no_proxy', () => {
  const cases: [string, string, boolean][] = [
    ['', '10.0.0.1', true],
    ['', '127.0.0.1', false],
    ['*', '10.0.0.1', false],
    ['a.test, 10.0.0.0/8', '10.0.0.1', false],
    ['10.0.0.*,10.0.0.10', '10.0.0.1', true],
    ['10.0.0.1:2380', '10.0.0.1', false],
    ['10.0.0.1:443', '10.0.0.1', true],
    ['fd00::/8', 'fd00::1', false],
    ['[fd00::1]:2380', 'fd00::1', false],
    ['etcd.test', 'a.ETCD.test', false],
    ['.etcd.test', 'etcd.test', true],
    ['etcd.test', 'myetcd.test', true],
  ];
  for (const [bypass, address, expected] of cases) {
    it(`"${bypass}" ${expected ? 'leaves' : 'spares'} ${address}`, () => {
      const environment = parseProxyVariables(
        `# NO_PROXY=*\nEnvironment="https_proxy=http://p:1" "no_proxy=${bypass}"`,
      );
      assert.equal(isProxied(environment, { address, port: 2380 }), expected);
    });
  }
});

describe("the pod range against a host's routes", () => {
  const cases: [string, boolean, string][] = [
    ['default via 10.0.0.1 dev eth0', false, ''],
    ['0.0.0.0/1 via 10.8.0.1 dev tun0', false, ''],
    ['10.0.0.0/8 via 10.0.0.1 dev eth0', false, 'warning'],
    ['10.233.0.0/16 via 10.0.0.1 dev eth0', true, 'error'],
    ['10.233.65.0/24 via 10.0.0.3 dev eth0', false, 'error'],
    ['10.233.65.0/24 via 10.0.0.3 dev eth0 proto 112', true, ''],
    ['10.233.65.0/24 via 10.0.0.11 dev eth0', false, ''],
    ['10.233.0.0/16 via 10.0.0.11 dev eth0', false, 'error'],
    ['10.233.64.0/24 dev cni0 proto kernel', false, ''],
  ];
  for (const [route, kubelet, expected] of cases) {
    it(`${route} on a ${kubelet ? 'node' : 'fresh host'}`, () => {
      const host = { survey: { addresses: [], installed: { kubelet } } } as never;
      const pods = { variable: 'kube_pods_subnet', range: parseIpNetwork('10.233.64.0/18')! } as const;
      const found = overlapsOn(host, route, pods, new Set(['10.0.0.11']));
      assert.equal(found.map(({ severity }) => severity).join(), expected);
    });
  }
});

describe('a connection to a real server that stalls', () => {
  for (const [reports, expected] of [
    [['open stalled', 'open closed'], 'closed'],
    [['open stalled', 'open stalled'], 'stalled'],
  ] as const)
    it(`is ${expected} after ${reports.join(' and ')}`, async () => {
      const left = [...reports];
      const read = async () => ({ exitCode: 0, stdout: `0 ${left.shift()}\n`, stderr: '' });
      const attempt = { protocol: 'tcp', port: 6443, dialled: '10.9.9.1', server: 'program' };
      const [found] = await dial({ remote: { read } } as never, [attempt as never]);
      assert.deepEqual([found!.outcome, left], [{ kind: expected }, []]);
    });
});
