import assert from 'node:assert/strict';
import { endpointTiers } from '../../../src/cluster/components/control-plane/admin-access.js';
import type { ClusterSettings } from '../../../src/cluster/spec/variables.js';
import { hostSpec, plannedCluster } from '../specs.js';

describe("what the admin's kubeconfig dials", () => {
  const host = hostSpec('a', {}, { ssh: { address: 'a.example.org', variable: 'ansible_host' } });
  const bySsh = { kubeconfig_localhost_ansible_host: true };
  const cases: [Partial<ClusterSettings>, addresses: string][] = [
    [{}, '10.9.9.1 a.example.org'],
    [bySsh, 'a.example.org 10.9.9.1'],
    [{ ...bySsh, loadbalancer_apiserver: { address: '192.0.2.1', port: 443 } }, '192.0.2.1 a.example.org 10.9.9.1'],
  ];
  for (const [settings, expected] of cases)
    it(`is the first to answer of ${expected}`, () => {
      const endpoints = endpointTiers(plannedCluster([host], settings)).flat();
      assert.equal(endpoints.map(({ address }) => address).join(' '), expected);
    });
});
