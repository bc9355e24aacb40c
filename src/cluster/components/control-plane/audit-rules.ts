// What the audit log keeps where the inventory has no rules of its own. The first rule that matches counts.
import type { JsonObject } from '../../spec/kinds.js';

const of = (group: string, ...resources: string[]): JsonObject => ({ group, resources });

/** A custom resource's body may hold anything, so only those of Kubernetes' own groups are kept. */
const BUILT_IN = [
  ...['', 'apps', 'autoscaling', 'batch', 'policy'],
  ...['admissionregistration', 'apiextensions', 'apiregistration', 'authentication', 'authorization']
    .concat('certificates', 'metrics', 'networking', 'rbac.authorization', 'storage')
    .map((name) => `${name}.k8s.io`),
].map((group) => ({ group }));

/** What the cluster's own programs ask all the time. */
const ROUTINE: readonly JsonObject[] = [
  { nonResourceURLs: ['/healthz*', '/livez*', '/readyz*', '/version'] },
  { verbs: ['get', 'update'], resources: [of('coordination.k8s.io', 'leases')] },
  { userGroups: ['system:nodes'], verbs: ['get'], resources: [of('', 'nodes')] },
  { resources: [of('', 'events')] },
];

const WITH_SECRETS = [
  of('', 'secrets', 'configmaps', 'serviceaccounts/token'),
  of('authentication.k8s.io', 'tokenreviews'),
];

const RULES: readonly JsonObject[] = [
  ...ROUTINE.map((rule) => ({ level: 'None', ...rule })),
  { level: 'Metadata', resources: WITH_SECRETS },
  { level: 'Request', verbs: ['get', 'list', 'watch'], resources: BUILT_IN },
  { level: 'RequestResponse', resources: BUILT_IN },
  { level: 'Metadata' },
];

export const DEFAULT_AUDIT_RULES: readonly JsonObject[] = RULES.map((rule) => ({
  ...rule,
  omitStages: ['RequestReceived'],
}));
