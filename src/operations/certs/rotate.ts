import { authorityCheck } from '../../cluster/checks/refusals.js';
import { frontProxyTrustDomain, kubernetesTrustDomain } from '../../cluster/components/control-plane/trust.js';
import { outsiderFindings, readRoster } from '../../cluster/components/etcd/outsiders.js';
import { runnerOf } from '../../cluster/components/etcd/runners.js';
import { etcdTrustDomain } from '../../cluster/components/etcd/trust.js';
import type { WritableCluster } from '../../cluster/hosts/cluster.js';
import { allFinished } from '../../cluster/hosts/wait.js';
import { mustRun } from '../../cluster/hosts/write.js';
import type { TrustDomain } from '../../cluster/pki/credentials.js';
import { endRotation, planRotation, recordRotation, rotationUnderWay } from '../../cluster/pki/rotate.js';
import { hasExpired, signerAt, STAGES, type Rotation, type Stage } from '../../cluster/pki/rotation.js';
import { forgetOldClientAuthorities, spreadTrust } from '../../cluster/rollout/api-clients.js';
import { converge, withChanges, type ChangingCluster, type ChangingOutcome } from '../changing.js';
import { requireConsent } from '../consent.js';
import type { RunOptions } from '../open-run.js';
import { afresh, preflight, type ProvenCluster } from '../preflight.js';
import { reachHosts } from '../reach.js';

export const AUTHORITIES = ['etcd', 'kubernetes'] as const;
export const PAUSES = ['trust', 'switch'] as const;

export interface RotateOptions extends RunOptions {
  /** Both by default. Kubernetes' includes its front-proxy CA. */
  readonly authority?: (typeof AUTHORITIES)[number] | undefined;
  /** Leaves time to restart one's own pods and hand out kubeconfigs. The same command goes on from there. */
  readonly stopAfter?: (typeof PAUSES)[number] | undefined;
}

type Rotations = readonly (readonly [TrustDomain, Rotation])[];

const SENTENCES: Readonly<Record<Stage, string>> = {
  trust: 'trust a new one beside it',
  switch: 'sign with the new one',
  drop: 'trust only the new one',
};

const KUBERNETES_LOSSES = [
  'end every kubeconfig and client certificate of the old Kubernetes CA; artifacts/admin.conf is replaced',
  'cut pods that tsprov did not install off from the API until they restart; --stop-after trust leaves time for that',
];

/** Replaces CAs in stages. Each stage is noted on the hosts, and then reached by an ordinary `apply`. */
export function rotateAuthorities(options: RotateOptions): Promise<ChangingOutcome> {
  return withChanges(options, {}, async (open) => {
    let proven = await preflight(open, await reachHosts(open, 'certs rotate-ca'), { without: [authorityCheck] });
    let rotations = await planRotations(open, proven, options.authority);
    if (rotations.some(([{ name }]) => name === 'etcd')) {
      const { peers } = await readRoster(proven.cluster);
      open.require(await outsiderFindings(proven.cluster, peers, 'cut members off from the others'));
    }
    if (rotations.some(([{ name }]) => name === 'kubernetes')) await requireConsent(options, KUBERNETES_LOSSES);
    while (rotations.length > 0) {
      await reachStage(open, proven, rotations);
      const isPause = (stage: Stage): boolean =>
        options.stopAfter !== undefined &&
        stage !== 'drop' &&
        STAGES.indexOf(stage) >= STAGES.indexOf(options.stopAfter);
      if (rotations.some(([, { stage }]) => isPause(stage))) {
        return open.emit({ type: 'notice', message: 'Both CAs are trusted. Run certs rotate-ca again to go on.' });
      }
      rotations = rotations.flatMap(([domain, rotation]) => {
        const stage = STAGES[STAGES.indexOf(rotation.stage) + 1];
        return stage ? [[domain, { ...rotation, stage }] as const] : [];
      });
      proven = await afresh(open, proven);
    }
  });
}

async function planRotations(
  open: ChangingCluster,
  { cluster, withKubernetes }: ProvenCluster,
  only: RotateOptions['authority'],
): Promise<Rotations> {
  const ofKubernetes = only === 'kubernetes' || (only === undefined && withKubernetes);
  const named = [
    ...(only === 'kubernetes' ? [] : [etcdTrustDomain(cluster)]),
    ...(ofKubernetes ? [kubernetesTrustDomain(cluster), frontProxyTrustDomain(cluster)] : []),
  ];
  // Beside one that is at its last stage, one without a record has just been finished.
  const begun = await Promise.all(named.map(rotationUnderWay));
  const domains = begun.some((rotation) => rotation?.stage === 'drop')
    ? named.filter((_, index) => begun[index])
    : named;
  const planned = await allFinished(domains.map(planRotation));
  return domains.flatMap((domain, index) => {
    const rotation = planned[index];
    if (!rotation)
      open.emit({ type: 'notice', message: `The ${domain.label} stays: it is the one in tsprov_pki_dir.` });
    return rotation ? [[domain, rotation] as const] : [];
  });
}

async function reachStage(open: ChangingCluster, proven: ProvenCluster, rotations: Rotations): Promise<void> {
  const { cluster } = proven;
  for (const [domain, rotation] of rotations) {
    await recordRotation(cluster, domain, rotation);
    open.emit({ type: 'changed', message: `rotate the ${domain.label}: ${SENTENCES[rotation.stage]}` });
    if (domain.name === 'etcd' && hasExpired(rotation.previous)) await stopEtcd(cluster);
  }
  await converge(open, proven);
  for (const [domain, rotation] of rotations) {
    if (domain.name === 'kubernetes') await spreadTrust(cluster, signerAt(rotation).bundle);
    if (rotation.stage !== 'drop') continue;
    if (domain.name !== 'etcd') await forgetOldClientAuthorities(cluster);
    await endRotation(cluster, domain, rotation);
  }
}

/** Members that trust only an expired CA answer nobody, so they cannot be rolled. */
async function stopEtcd({ etcdHosts }: WritableCluster): Promise<void> {
  await allFinished(etcdHosts.map((host) => mustRun(host, 'stop etcd', runnerOf(host).stop)));
}
