// What `apply` would refuse halfway, asked before its first write. What it would mend is not reported.
import type { Finding } from '../../core/findings.js';
import { nextStep } from '../etcd/next.js';
import { observeEtcd } from '../etcd/observe.js';
import { etcdTrustDomain } from '../etcd/trust.js';
import { inspectServiceAccountKey } from '../kubernetes/service-account-key.js';
import { inspectTrustDomain } from '../pki/converge.js';
import { findingsOf } from './check.js';
import { dataRefusals } from './etcd/storage.js';
import { fixedSettings } from './fixed-settings.js';
import type { LiveCheck } from './live.js';
import { kubernetesDomains } from './pki/domains.js';

const authorities: LiveCheck = {
  name: 'authorities',
  async run({ cluster, absent, withKubernetes }) {
    const inspections = [
      inspectTrustDomain(etcdTrustDomain(cluster)),
      ...(withKubernetes
        ? [...kubernetesDomains(cluster).map(inspectTrustDomain), inspectServiceAccountKey(cluster)]
        : []),
    ];
    const refusals = await Promise.all(inspections.map((change) => change.then((): Finding[] => [], findingsOf)));
    // What no host has may be on one that is absent.
    return refusals.flat().filter(({ code }) => absent.length === 0 || code !== 'pki-files-missing');
  },
};

const etcdData: LiveCheck = {
  name: 'etcd-data',
  async run({ cluster, absent }) {
    const view = await observeEtcd(cluster);
    if (absent.some(({ isEtcd }) => isEtcd)) return dataRefusals(view, false);
    const step = nextStep(view);
    return step.kind === 'refuse' ? [step.finding] : [];
  },
};

export const refusalChecks: readonly LiveCheck[] = [authorities, etcdData, fixedSettings];
