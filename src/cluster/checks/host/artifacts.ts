import { findingsOf } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import { addOnObjects, isLeftAlone } from '../../components/add-ons/install.js';
import { ownAddOns } from '../../components/add-ons/own/render.js';
import { ciliumChart } from '../../components/network/cilium.js';
import { installedNetwork, podNetworkObjects } from '../../components/network/pod-network.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { enabledAddOns } from '../../spec/add-ons/index.js';
import { isStated } from '../../spec/defaults.js';
import { artifactFor, type Artifact, type ArtifactName } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';
import { ArtifactStore } from '../../supply/artifacts/store.js';
import { architectureOf, programsOf, type ProgramArtifact } from '../../supply/supplies.js';
import type { LiveCheck, LiveSubject } from '../live.js';

const DIAGNOSIS_LIMIT_MS = 2500;

type Fetch = (name: ProgramArtifact, host: ClusterHost) => Promise<unknown>;

const problemsOf = (work: Promise<unknown>): Promise<readonly Finding[]> => work.then(() => [], findingsOf);

/** A download that fails is no host's fault. One for the wrong processor names the hosts that it was meant for. */
async function programFindings({ cluster, withKubernetes }: LiveSubject, fetch: Fetch): Promise<Finding[]> {
  const attempts = cluster.hosts
    .filter(({ survey }) => architectureOf(survey.machine))
    .flatMap((host) =>
      programsOf(host)
        .filter((name) => withKubernetes || name === 'etcd')
        .map(async (name) => (await problemsOf(fetch(name, host))).map((found) => ({ found, name, host }))),
    );
  const byMessage = new Map<string, Finding>();
  for (const { found, name, host } of (await Promise.all(attempts)).flat()) {
    const earlier = byMessage.get(found.message)?.hosts ?? [];
    byMessage.set(found.message, {
      ...found,
      hosts: found.code === 'arch-mismatch' ? [...new Set([...earlier, host.name])] : found.hosts,
      source: found.source ?? sourceOf(name, host),
    });
  }
  return [...byMessage.values()];
}

/** The line that says where an artifact comes from, if the inventory has one. */
function sourceOf(name: ProgramArtifact, host: ClusterHost): string | null {
  const { url, version } = RELEASES[name].variables;
  const sources = [url, 'tsprov_artifacts_dir', version].map((variable) => host.source(variable));
  return sources.find((source) => source !== host.source()) ?? null;
}

function fetchManifests({ cluster, supplies }: LiveSubject): Promise<unknown>[] {
  // While a running cluster's API is down, nothing tells which release it has of what the inventory leaves unset.
  const mayHaveAny = !cluster.workloadVersions && cluster.nodes.some(({ survey }) => survey.installed.kubelet);
  const isKnown = (name: ArtifactName): boolean =>
    !mayHaveAny || isStated(supplies.variablesOf, cluster.controlPlanes[0]!.name, RELEASES[name].variables.version);
  const network = installedNetwork(cluster);
  const fetchNetwork = network === 'cilium' ? ciliumChart : podNetworkObjects;
  return [
    ...(network && isKnown(network) ? [fetchNetwork(cluster, supplies)] : []),
    ...enabledAddOns(cluster.settings)
      .filter(isKnown)
      .map(async (name) => (await isLeftAlone(cluster, name)) || addOnObjects(cluster, supplies, name)),
    ...(cluster.syncsAddOns ? [ownAddOns(cluster, supplies)] : []),
  ];
}

async function fetchEverything(subject: LiveSubject): Promise<Finding[]> {
  const { cluster, supplies, withKubernetes } = subject;
  const hasControlPlane = withKubernetes && architectureOf(cluster.controlPlanes[0]?.survey.machine ?? '');
  const others = hasControlPlane
    ? [...fetchManifests(subject), ...cluster.nodes.map((host) => supplies.imageArchives(host))]
    : [];
  const programs = programFindings(subject, async (name, host) => supplies.missingPrograms(name, host));
  return (await Promise.all([programs, ...others.map(problemsOf)])).flat();
}

function isFromPublisher({ name, architecture, url }: Artifact): boolean {
  return new URL(url).host === new URL(artifactFor(name, { architecture }, () => undefined).url).host;
}

/** A diagnosis is quick and stays off the internet: it only tries the user's own mirror, for what is not installed. */
function tryMirror(subject: LiveSubject): Promise<Finding[]> {
  const limit = timeoutSignal(DIAGNOSIS_LIMIT_MS);
  const store = new ArtifactStore({ signal: AbortSignal.any([limit, subject.cluster.signal]) });
  return programFindings(subject, async (name, host) => {
    const { etcd, kubelet } = host.survey.installed;
    if (subject.supplies.bundle || kubelet || (etcd && name === 'etcd')) return;
    const artifact = subject.supplies.artifact(name, host);
    if (isFromPublisher(artifact)) return;
    await store.files(artifact).catch((error: unknown) => {
      if (!limit.aborted) throw error;
    });
  });
}

export const artifactCheck: LiveCheck = {
  name: 'artifacts',
  run: (subject) => (subject.purpose === 'preflight' ? fetchEverything(subject) : tryMirror(subject)),
};
