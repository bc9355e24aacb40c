import { finding } from '../../../core/findings.js';
import { kubernetesFiles } from '../../components/control-plane/guarded-files.js';
import { etcdTrustDomain } from '../../components/etcd/trust.js';
import { domainFiles, findExposed } from '../../pki/permissions.js';
import type { LiveCheck } from '../live.js';

/** For a diagnosis: `apply` puts the modes and owners back. */
export const permissionCheck: LiveCheck = {
  name: 'key-permissions',
  async run({ cluster, purpose, withKubernetes }) {
    if (purpose === 'preflight') return [];
    const ofKubernetes = withKubernetes && cluster.controlPlanes.length > 0 ? kubernetesFiles(cluster) : [];
    const found = await findExposed([...domainFiles(etcdTrustDomain(cluster)), ...ofKubernetes]);
    return Array.from(found, ([{ name }, exposed]) =>
      finding({
        code: 'pki-files-exposed',
        severity: 'warning',
        hosts: [name],
        message: `keys or certificates on ${name} are open to others: ${exposed[0]!.path} ${exposed[0]!.reason}`,
        evidence: exposed.map(({ path, reason }) => `${path} ${reason}`),
        fix: 'Run apply, which puts the modes and owners back and restarts nothing. If a key may have been read, replace it.',
      }),
    );
  },
};
