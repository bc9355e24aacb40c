import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import { isBalancedByKubeVip } from '../../components/control-plane/kube-vip.js';
import { listNames } from '../../spec/spec.js';
import type { LiveSubject } from '../live.js';
import { endpointText, evidenceOf } from './describe.js';
import { mannerOf } from './failures.js';
import type { Attempt } from './prove.js';

/** Judges the API's outside balancer. Where it fails for every node, no host is to blame. */
export function balancerFindings(attempts: readonly Attempt[], { cluster, absent, purpose }: LiveSubject): Finding[] {
  const balanced = attempts.filter(({ to }) => !to);
  const backends = attempts.filter(({ service, to }) => service === 'api' && to);
  const report = (
    failed: readonly Attempt[],
    problem: string,
    fields: Pick<Finding, 'fix'> & Partial<Finding<PlainCode>>,
  ): Finding[] => {
    const names = failed.map(({ from }) => from.name);
    const isEveryone = failed.length === balanced.length;
    return [
      finding({
        code: 'api-endpoint-unreachable',
        hosts: isEveryone || fields.severity === 'warning' ? [] : names,
        message: `${listNames(names)} ${problem} ${endpointText(failed[0]!)}`,
        source: failed[0]!.address.source,
        ...fields,
      }),
    ];
  };
  const unresolved = balanced.filter(({ dialled }) => !dialled);
  if (unresolved.length > 0) {
    const fix = 'Add the name to DNS or to /etc/hosts on these hosts, or remove apiserver_loadbalancer_domain_name.';
    return report(unresolved, "cannot resolve the API's balancer", { fix });
  }
  // kube-vip has no address to answer at before apply has started it.
  if (purpose === 'preflight' && isBalancedByKubeVip(cluster)) return [];
  // A balancer cannot be judged while an API server behind it is down.
  const isDown = (attempt: Attempt): boolean => attempt.server === 'none' || mannerOf(attempt) !== undefined;
  if (backends.length === 0 || backends.some(isDown) || absent.some(({ isControlPlane }) => isControlPlane)) return [];

  const port = cluster.settings.kube_apiserver_port;
  const targets = listNames(cluster.controlPlanes.map(({ addresses }) => addresses.access.value));
  const fix = `Make the balancer forward TCP to port ${port} of ${targets}, also for connections from those hosts.`;
  const isInstalled = backends.every(({ server }) => server === 'program');
  const unreached = balanced.filter(mannerOf);
  if (unreached.length > 0) {
    const waiver = isInstalled ? '' : ' If it answers only once an API server runs, add this code to tsprov_waive.';
    return report(unreached, "cannot reach the API's balancer", { evidence: evidenceOf(unreached), fix: fix + waiver });
  }
  const unanswered = balanced.filter(({ outcome }) => outcome?.kind === 'closed');
  if (unanswered.length === 0) return [];
  // Before the first API server runs, a balancer that checks its backends' health is right to have none.
  const severity = isInstalled ? 'error' : 'warning';
  return report(unanswered, 'found no API server behind', { severity, evidence: evidenceOf(unanswered), fix });
}
