import { resolve } from 'node:path';
import { finding, type Finding } from '../../core/findings.js';
import { v2StoreCheck } from '../../cluster/checks/etcd/v2-store.js';
import { hasKubernetes } from '../../cluster/checks/kubernetes/node-services.js';
import { etcdDataCheck } from '../../cluster/checks/refusals.js';
import { unlistedNodesCheck } from '../../cluster/checks/unlisted.js';
import { drainCheck, versionCheck } from '../../cluster/checks/upgrade.js';
import { missingKeys } from '../../cluster/components/control-plane/pki-export.js';
import { kubernetesTrustDomain } from '../../cluster/components/control-plane/trust.js';
import { isListed, outsiderFindings, readRoster } from '../../cluster/components/etcd/outsiders.js';
import { isRestoreUnfinished } from '../../cluster/components/etcd/restore-mark.js';
import { replaceData } from '../../cluster/components/etcd/restore.js';
import { savedMembers, verifySnapshot, type SnapshotFile } from '../../cluster/components/etcd/snapshot-file.js';
import { savedVersions } from '../../cluster/components/versions/saved.js';
import type { Cluster } from '../../cluster/hosts/cluster.js';
import { findAuthority, readHoldings } from '../../cluster/pki/holdings.js';
import { replaceSystemPods } from '../../cluster/rollout/api-clients.js';
import { listNames, namesOf } from '../../cluster/spec/spec.js';
import { converge, convergeWithout, versionChanges, withChanges } from '../changing.js';
import type { ChangingCluster, ChangingOutcome } from '../changing.js';
import { runClusterPlaybook } from '../cluster-playbook.js';
import { requireConsent } from '../consent.js';
import type { RunOptions } from '../open-run.js';
import { afresh, preflight, type ProvenCluster } from '../preflight.js';
import { reachHosts } from '../reach.js';

export interface RestoreOptions extends RunOptions {
  readonly file: string;
}

/** They judge the data that is about to be replaced. Going back to the snapshot's versions is the way out of an upgrade. */
const ABOUT_THE_PRESENT = [etcdDataCheck, versionCheck, v2StoreCheck, drainCheck, unlistedNodesCheck];

/** Rebuilds every member of etcd from a snapshot, on old hosts or new, and brings the cluster up on it. */
export function restoreEtcd(options: RestoreOptions): Promise<ChangingOutcome> {
  return withChanges(options, {}, async (open) => {
    const snapshot = await verifySnapshot(resolve(options.file), open.signal);
    const reached = await reachHosts(open, 'etcd restore', { data: 'discard' });
    const withKubernetes = snapshot.holdsKubernetes || hasKubernetes(reached.cluster);
    const cluster = { ...reached.cluster, savedVersions: await savedVersions(snapshot.path) };
    const proven = await preflight(open, { ...reached, cluster }, { withKubernetes, without: ABOUT_THE_PRESENT });
    if (snapshot.holdsKubernetes) open.require(await lackOfKeys(proven.cluster, snapshot));
    const doubts = await compareMembers(proven.cluster, snapshot);
    open.require(doubts);
    const risks = doubts.map(({ message }) => `go on although ${message}`);
    const isBegun = await isRestoreUnfinished(proven.cluster, snapshot);
    const resumption = `finish the earlier restore of ${snapshot.name}, and keep what has been written since`;
    const effects = isBegun ? [resumption] : lossesOf(proven, snapshot);
    await requireConsent(options, [...risks, ...effects, ...versionChanges(proven)]);

    if (isBegun) {
      open.emit({
        type: 'notice',
        message: `This will ${resumption}. To undo that too, restore once more afterwards.`,
      });
    } else {
      await runClusterPlaybook(open, proven, open.log, { tags: ['etcd'], skipTags: ['etcd_health'] });
      await replaceData(proven.cluster, snapshot);
    }
    if (snapshot.holdsKubernetes) await startKubernetes(open, await afresh(open, proven));
    await converge(open, await afresh(open, proven));
  });
}

/** The hosts' present members against the inventory, and against the snapshot's. */
async function compareMembers(cluster: Cluster, { path, name }: SnapshotFile): Promise<Finding[]> {
  const [{ peers }, saved] = await Promise.all([readRoster(cluster), savedMembers(path)]);
  // A restore gives the members new IDs, so their addresses count too.
  const isOwn = saved.some(
    (member) =>
      isListed(cluster, member) || peers.some(({ id, peerUrl }) => id === member.id || peerUrl === member.peerUrl),
  );
  // Emptied hosts know of no members, but their own snapshot does.
  const members = peers.length === 0 && isOwn ? saved : peers;
  const outsiders = await outsiderFindings(cluster, members, 'leave two clusters that take writes');
  if (isOwn || peers.length === 0) return outsiders;
  const foreign = finding({
    code: 'snapshot-foreign',
    severity: 'warning',
    message: `${name} is of another cluster: none of its members is a member here`,
    evidence: saved.map((member) => `${name} has ${member.name} at ${member.peerUrl}`),
    fix: "Check the file and the inventory. Replaced data stays in each member's folder, as member.before-TIME.",
  });
  return [...outsiders, foreign];
}

function lossesOf({ cluster, withKubernetes }: ProvenCluster, { name, holdsKubernetes }: SnapshotFile): string[] {
  const [saved, wanted] = [cluster.savedVersions?.kube_version, cluster.settings.kube_version];
  return [
    ...(saved && saved !== wanted ? [`run the data of Kubernetes ${saved} under ${wanted}`] : []),
    `replace etcd's data on ${listNames(namesOf(cluster.etcdHosts))}, undoing every write since ${name} was taken`,
    ...(withKubernetes ? ['stop the API meanwhile, and end the pods that the snapshot does not know'] : []),
    ...(withKubernetes && !holdsKubernetes ? [`leave Kubernetes empty: ${name} holds none of its objects`] : []),
  ];
}

async function startKubernetes(open: ChangingCluster, proven: ProvenCluster): Promise<void> {
  await convergeWithout('network', open, proven);
  const domain = kubernetesTrustDomain(proven.cluster);
  await replaceSystemPods(proven.cluster, (await findAuthority(domain, await readHoldings(domain)))!.bundle);
}

/** Under new keys, the saved cluster's kubeconfigs, tokens and Secrets would be worthless. */
async function lackOfKeys(cluster: Cluster, snapshot: SnapshotFile): Promise<Finding[]> {
  const missing = await missingKeys(cluster, snapshot);
  const { kube_encrypt_secret_data: encrypts, kube_kubeadm_apiserver_extra_args: flags } = cluster.settings;
  const lacking = finding({
    code: 'pki-files-missing',
    subject: 'kubernetes',
    hosts: namesOf(cluster.controlPlanes),
    message: `the snapshot's cluster needs ${listNames(missing)}, which no host has`,
    fix: 'Set tsprov_pki_dir to the folder that certs export wrote.',
  });
  const undecrypted = finding({
    code: 'setting-fixed',
    message: 'the snapshot holds encrypted Secrets, but kube_encrypt_secret_data is false',
    fix: 'Set it to true.',
    source: cluster.source('kube_encrypt_secret_data'),
  });
  const isUnreadable = snapshot.holdsCiphertext && !encrypts && !('encryption-provider-config' in flags);
  return [...(missing.length > 0 ? [lacking] : []), ...(isUnreadable ? [undecrypted] : [])];
}
