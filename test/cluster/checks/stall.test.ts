import assert from 'node:assert/strict';
import { chain } from '../../../src/cluster/checks/chain.js';
import { withStallsExplained } from '../../../src/cluster/checks/kubernetes/stall.js';
import { finding } from '../../../src/core/findings.js';

const found = (code, host) => finding({ code, hosts: [host], message: code, fix: 'Read its log.' });

describe('the cause of an API server that is down', () => {
  const cases = {
    'is an etcd host that cannot be reached, if it stalls': [{ stalled: ['a'], absent: ['etcd'] }, 'ssh-unreachable'],
    'is a member that does not serve, if it stalls': [{ stalled: ['a'], unhealthy: ['etcd'] }, 'member-unhealthy'],
    'is never a worker': [{ stalled: ['a'], absent: ['worker'] }, null],
    'is not a member, if it has died': [{ stalled: [], absent: ['etcd'], unhealthy: ['other'] }, null],
    'is not a member, if only another stalls': [{ stalled: ['b'], absent: ['etcd'] }, null],
    'is unknown while every member serves': [{ stalled: ['a'] }, null],
  };
  for (const [name, [{ stalled, absent = [], unhealthy = [] }, cause]] of Object.entries(cases))
    it(name, () => {
      const ofEtcd = unhealthy.map((host) => found('member-unhealthy', host));
      const explained = withStallsExplained(
        { findings: [found('apiserver-down', 'a')], stalled },
        absent.map((host) => ({ name: host, isEtcd: host === 'etcd' })),
        ofEtcd,
      );
      const all = chain([...explained, ...ofEtcd, ...absent.map((host) => found('ssh-unreachable', host))]);
      const { causedBy, fix } = all.find(({ code }) => code === 'apiserver-down');
      assert.equal(causedBy, cause);
      assert.match(fix, cause ? /^Look at etcd on etcd first/ : /^Read its log/);
    });
});
