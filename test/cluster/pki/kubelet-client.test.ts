import assert from 'node:assert/strict';
import { planAddresses } from '../../../src/cluster/spec/addresses/plan.js';
import type { Cluster } from '../../../src/cluster/hosts/cluster.js';
import { kubernetesTrustDomain } from '../../../src/cluster/components/control-plane/trust.js';
import { createAuthority, issueLeaf } from '../../../src/cluster/pki/certificates.js';
import { planLeaf } from '../../../src/cluster/pki/leaf-plan.js';
import { withHosts } from '../../../src/cluster/spec/spec.js';
import { specFrom } from '../specs.js';
import { parseCertificates } from '../../../src/core/pem.js';

const ADMINS = 'kubeadm:cluster-admins';
const TIMER = { auto_renew_certificates: true };

interface Situation {
  group?: string;
  variables?: object;
  isAdopted?: boolean;
  isSupplied?: boolean;
  renews?: boolean;
  canSign?: boolean;
  keepsGroup?: boolean;
}

async function decide({ group, variables = {}, isAdopted, isSupplied, ...question }: Situation): Promise<string> {
  const spec = await specFrom(variables);
  const adoption = isAdopted ? { model: {} } : undefined;
  const host = { ...spec.hosts[0]!, addresses: planAddresses(spec.hosts[0]!, [4], () => '192.0.2.1'), adoption };
  const { leaves } = kubernetesTrustDomain(withHosts(spec, [host]) as unknown as Cluster);
  const leaf = leaves.find(({ storage }) => storage.paths[0].endsWith('/apiserver-kubelet-client.crt'))!;
  const ca = await createAuthority('ca', 3650, 'ecdsa');
  const found = await issueLeaf({ ...leaf.profile, organization: group, keyType: 'ecdsa' }, ca);
  const given = {
    leaf,
    found,
    supplied: isSupplied ? found : undefined,
    authority: parseCertificates(ca.certificate)[0],
  };
  const plan = planLeaf({ ...given, canSign: true, renews: false, ...question });
  return plan.kind === 'issue' ? `issue in ${plan.profile.organization ?? 'no group'}` : plan.kind;
}

describe("the API server's certificate for the kubelets", () => {
  const cases: [Situation, string][] = [
    [{}, 'keep'],
    [{ renews: true, keepsGroup: true }, 'issue in no group'],
    [{ group: ADMINS }, 'issue in no group'],
    [{ group: 'system:masters', variables: { kube_version: '1.28.15' } }, 'issue in no group'],
    [{ group: ADMINS, keepsGroup: true }, 'keep'],
    [{ group: ADMINS, keepsGroup: true, renews: true }, `issue in ${ADMINS}`],
    [{ group: ADMINS, canSign: false }, 'keep'],
    [{ group: ADMINS, isSupplied: true }, 'keep'],
    [{ isSupplied: true, canSign: false }, 'keep'],
    [{ isAdopted: true }, 'keep'],
    [{ isAdopted: true, group: ADMINS }, 'keep'],
    [{ isAdopted: true, group: ADMINS, renews: true }, 'issue in no group'],
    [{ group: ADMINS, variables: { kube_version: '1.29.4', ...TIMER } }, 'keep'],
    [{ group: ADMINS, variables: { kube_version: '1.29.4' } }, 'issue in no group'],
    [{ group: ADMINS, variables: { kube_version: '1.30.3', ...TIMER } }, 'issue in no group'],
  ];
  for (const [situation, expected] of cases)
    it(`${JSON.stringify(situation)}: ${expected}`, async () => assert.equal(await decide(situation), expected));
});
