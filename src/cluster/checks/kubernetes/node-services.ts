import { finding, type Finding } from '../../../core/findings.js';
import { KUBELET_HEALTH_PORT } from '../../components/kubelet/config.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { isHealthzOk } from '../../hosts/http.js';
import { readUnit } from '../../hosts/units.js';
import { CONTAINERD_UNIT, KUBELET_UNIT } from '../../spec/layout.js';
import { settledState, unitFailure } from '../dead-unit.js';
import type { Installations } from '../installed.js';

/** False on bare hosts, and on those that are meant to run etcd alone. */
export function hasKubernetes({ nodes }: Cluster): boolean {
  return nodes.some(({ survey }) => survey.installed.kubelet || survey.origins.kubelet);
}

/** What a node lacks, or which of its services is not running. */
export async function examineNode(host: ClusterHost, installations: Installations, isUp: boolean): Promise<Finding[]> {
  const { installed } = host.survey;
  const [runtime, kubelet] = await Promise.all([readUnit(host, CONTAINERD_UNIT), readUnit(host, KUBELET_UNIT)]);
  const lacking = [
    ...(installed.kubelet && (kubelet.enabled || (kubelet.phase !== 'stopped' && kubelet.phase !== 'absent'))
      ? []
      : ['the kubelet']),
    ...(host.isControlPlane && !installations.get(host.name)?.apiServer ? ['the control plane'] : []),
  ];
  const isNewcomer = isUp && !installed.byTsprov && !installed.kubelet;
  const unfinished = finding({
    code: 'partial-bootstrap',
    subject: lacking.includes('the kubelet') ? 'kubelet' : 'kube-apiserver',
    severity: isNewcomer ? 'warning' : 'error',
    hosts: [host.name],
    message: `${lacking.join(' and ')} on ${host.name} ${lacking.length > 1 ? 'have' : 'has'} not been set up`,
    fix: 'Run apply, which goes on from here.',
  });
  if (lacking.includes('the kubelet')) return [unfinished];
  const mayLoop = kubelet.restarts > 0 && !(await isHealthzOk(host.remote, KUBELET_HEALTH_PORT, 'http'));
  // A kubelet dies without its runtime, so one finding is enough. A runtime that is disabled is not the one in use.
  const failure =
    (runtime.enabled ? await unitFailure(host, CONTAINERD_UNIT, runtime) : undefined) ??
    (await unitFailure(host, KUBELET_UNIT, mayLoop ? await settledState(host, KUBELET_UNIT, kubelet) : kubelet));
  return [failure, lostAddress(host), lacking.length > 0 ? unfinished : undefined].filter(
    (found) => found !== undefined,
  );
}

/** On a member of etcd, the checks of etcd say so. */
function lostAddress({ name, survey, addresses, isEtcd }: ClusterHost): Finding | undefined {
  const present = survey.addresses.map(({ address }) => address);
  const lost = survey.boundAddresses.find((address) => !['0.0.0.0', '::', ...present].includes(address));
  if (!lost || present.length === 0 || (isEtcd && survey.installed.etcd)) return undefined;
  return finding({
    code: 'node-address-changed',
    hosts: [name],
    message: `the kubelet on ${name} is set to use ${lost}, which the host no longer has`,
    evidence: [`interfaces: ${present.join(', ')}`],
    fix: 'Give the host its old address back, or put the new one in the inventory and run apply.',
    source: addresses.bind.source,
  });
}
