// What `apply` would refuse halfway, asked before its first write. What it would mend is not reported.
import { findingsOf } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';
import { inspectEncryptionKey } from '../components/control-plane/encryption/key.js';
import { inspectServiceAccountKey } from '../components/control-plane/service-account-key.js';
import { nextStep } from '../components/etcd/next.js';
import { observeEtcd } from '../components/etcd/observe.js';
import { etcdTrustDomain } from '../components/etcd/trust.js';
import { inspectTrustDomain } from '../pki/converge.js';
import { chosen } from '../spec/spec.js';
import { dataRefusals } from './etcd/storage.js';
import { v2StoreCheck } from './etcd/v2-store.js';
import { etcdKindCheck, fixedSettings } from './fixed-settings.js';
import type { LiveCheck } from './live.js';
import { kubernetesDomains } from './pki/domains.js';
import { adoptedCheck } from './takeover.js';
import { unlistedMembers, unlistedNodesCheck } from './unlisted.js';
import { drainCheck, snapshotVersionCheck, versionCheck } from './upgrade.js';
import { supportCheck } from './versions.js';

export const authorityCheck: LiveCheck = {
  name: 'authorities',
  async run({ cluster, absent, withKubernetes }) {
    const domains = [etcdTrustDomain(cluster), ...(withKubernetes ? kubernetesDomains(cluster) : [])];
    const inspections = [
      ...domains.map((domain) => inspectTrustDomain(domain, cluster.renews)),
      ...(withKubernetes ? [inspectServiceAccountKey(cluster), inspectEncryptionKey(cluster)] : []),
    ];
    const refusals = await Promise.all(inspections.map((change) => change.then((): Finding[] => [], findingsOf)));
    // What no host has may be on one that is absent.
    return refusals.flat().filter(({ code }) => absent.length === 0 || code !== 'pki-files-missing');
  },
};

export const etcdDataCheck: LiveCheck = {
  name: 'etcd-data',
  async run({ cluster, absent }) {
    if (chosen([...cluster.etcdHosts, ...cluster.controlPlanes]).length === 0) return [];
    const view = await observeEtcd(cluster);
    if (absent.some(({ isEtcd }) => isEtcd)) return dataRefusals(view, false);
    const step = nextStep(view);
    return step.kind === 'refuse' ? [step.finding] : unlistedMembers(view);
  },
};

export const refusalChecks: readonly LiveCheck[] = [
  authorityCheck,
  etcdDataCheck,
  etcdKindCheck,
  fixedSettings,
  adoptedCheck,
  versionCheck,
  v2StoreCheck,
  snapshotVersionCheck,
  supportCheck,
  drainCheck,
  unlistedNodesCheck,
];
