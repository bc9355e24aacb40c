import { resolve } from 'node:path';
import { finding, type Finding } from '../../core/findings.js';
import { hasKubernetes } from '../../cluster/checks/kubernetes/node-services.js';
import { etcdDataCheck } from '../../cluster/checks/refusals.js';
import type { Cluster } from '../../cluster/cluster.js';
import { replaceData } from '../../cluster/etcd/restore.js';
import { verifySnapshot } from '../../cluster/etcd/snapshot-file.js';
import { kubernetesTrustDomain } from '../../cluster/kubernetes/trust.js';
import { findAuthority, readHoldings } from '../../cluster/pki/holdings.js';
import { listNames, namesOf } from '../../cluster/spec/spec.js';
import { converge, withChanges, type ChangingOutcome } from '../changing.js';
import { runClusterPlaybook } from '../cluster-playbook.js';
import { requireConsent } from '../consent.js';
import type { RunOptions } from '../open-run.js';
import { afresh, preflight } from '../preflight.js';
import { reachHosts } from '../reach.js';

export interface RestoreOptions extends RunOptions {
  readonly file: string;
}

/** Rebuilds every member of etcd from a snapshot, on old hosts or new, and brings the cluster up on it. */
export function restoreEtcd(options: RestoreOptions): Promise<ChangingOutcome> {
  return withChanges(options, {}, async (open) => {
    const snapshot = await verifySnapshot(resolve(options.file), open.signal);
    const reached = await reachHosts(open, 'etcd restore');
    const withKubernetes = snapshot.holdsKubernetes || hasKubernetes(reached.cluster);
    const proven = await preflight(open, reached, { withKubernetes, without: [etcdDataCheck] });
    const { cluster } = proven;
    if (snapshot.holdsKubernetes) open.require(await lackOfAuthority(cluster));
    await requireConsent(options, [
      `replace etcd's data on ${listNames(namesOf(cluster.etcdHosts))}, undoing every write since ${snapshot.name} was taken`,
      ...(withKubernetes ? ['stop the API meanwhile, and end the pods that the snapshot does not know'] : []),
      ...(withKubernetes && !snapshot.holdsKubernetes
        ? [`leave Kubernetes empty: ${snapshot.name} holds none of its objects`]
        : []),
    ]);
    await runClusterPlaybook(open, proven, open.log, { tags: ['etcd'], skipTags: ['etcd_health'] });
    await replaceData(cluster, snapshot);
    await converge(open, await afresh(open, proven));
  });
}

/** The tokens and kubeconfigs of the saved cluster would be worthless under a new CA. */
async function lackOfAuthority(cluster: Cluster): Promise<Finding[]> {
  const domain = kubernetesTrustDomain(cluster);
  if (await findAuthority(domain, await readHoldings(domain))) return [];
  return [
    finding({
      code: 'pki-files-missing',
      hosts: namesOf(cluster.controlPlanes),
      message: 'the snapshot holds a Kubernetes cluster, but no host has its CA',
      fix: 'Set tsprov_pki_dir to the folder that certs export wrote.',
    }),
  ];
}
