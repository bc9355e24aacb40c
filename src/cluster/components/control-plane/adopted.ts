import { sh } from '../../../transport/command.js';
import { nonEmptyLines, readAnswer, readSections } from '../../../transport/probe.js';
import { existing, fromFiles } from '../../../transport/question.js';
import type { Cluster, ClusterHost, WritableCluster, WritableHost } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { writeFiles, type HostFile } from '../../hosts/write.js';
import { etcdClientUrl } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster, PlannedHost } from '../../spec/addresses/plan.js';
import { ADOPTED_MARK } from '../../spec/adoption.js';
import { KUBE_DIR } from '../../spec/layout.js';
import { differingNames, haveSameItems, meansTheSame } from '../../spec/meaning.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import { listNames, isAdopted, namesOf } from '../../spec/spec.js';
import { manifestPath } from '../kubelet/static-pod-state.js';
import { parseStaticPod, type StaticPod, COMPONENTS, INPUTS_VARIABLE, type Component } from '../kubelet/static-pod.js';
import { covers, isDerivedFlag, keptFlags, modelPod } from './adopted-pods.js';
import { askedFlags } from './kubeadm-config.js';
import { manifestEdits } from './manifest-edits.js';
import { componentOptions, PATCH_DIR } from './options.js';
import { OWN_FORM, type Form, type PodInputs } from './form.js';
import type { Change } from '../../hosts/change.js';
import { inspectAdoptedObjects } from './adopted-objects.js';
import { inspectKubeadmObjects } from './kubeadm-objects.js';

const KUBESPRAYS_PATCH_DIR = `${KUBE_DIR}/patches`;

/** The last of a repeated flag counts. Kubespray puts the scheduler's election into its configuration. */
function valueInForce({ adoption }: PlannedHost, pod: StaticPod, component: Component, flag: string): unknown {
  const { leaderElection } = yamlObject<{ leaderElection: Record<string, string> }>(adoption?.own.scheduler);
  const field = { 'leader-elect-lease-duration': 'leaseDuration', 'leader-elect-renew-deadline': 'renewDeadline' }[
    flag
  ];
  return pod.flags.get(flag)?.at(-1) ?? (component === 'kube-scheduler' && field ? leaderElection?.[field] : undefined);
}

/** How a pod's manifest differs from what is wanted. Completes "restart it: ...". */
export function manifestDifference(
  cluster: PlannedCluster,
  host: PlannedHost,
  component: Component,
  pod: StaticPod,
  signerFile?: string,
): string | undefined {
  const { settings } = cluster;
  const image = `${settings.kube_image_repo}/${component}:v${settings.kube_version}`;
  if (pod.image !== image) return `its image becomes ${image}`;
  const all = askedFlags(cluster, host, component, signerFile);
  const isMet = (name: string): boolean =>
    all[name] !== undefined && meansTheSame(valueInForce(host, pod, component, name), all[name]);
  const asked = Object.entries(all).filter(([, value]) => value !== undefined);
  const wanted = Object.fromEntries(
    [...Object.entries(keptFlags(settings, host, component)), ...asked].filter(([name]) => !isMet(name)),
  );
  const compared = [...pod.flags].filter(([name]) => name in wanted || !(isDerivedFlag(name) || isMet(name)));
  const running = Object.fromEntries(compared.map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
  const planned = {
    ...(!host.kubeadmCertDir && { 'etcd-servers': cluster.etcdHosts.map(etcdClientUrl).join() }),
    'advertise-address': host.addresses.apiServer.value,
  };
  const moved = Object.entries(component === 'kube-apiserver' ? planned : {}).filter(
    ([name, value]) => !(name in all) && !haveSameItems(pod.flags.get(name)?.join(), value),
  );
  const flags = [...differingNames(running, wanted), ...moved.map(([name]) => name)];
  if (flags.length > 0) return `${listNames(flags.map((name) => `--${name}`))} changed`;
  const { volumes } = componentOptions(settings, host, component);
  const lacking = volumes.filter((volume) => !pod.volumes.some((each) => covers(each, volume)));
  if (lacking.length > 0) return `it lacks the volume ${listNames(namesOf(lacking))}`;
  const needed = [...(modelPod(host, component)?.volumes ?? []), ...volumes];
  const spare = pod.volumes.filter((volume) => !needed.some((each) => covers(volume, each)));
  return spare.length > 0 ? `it no longer needs the volume ${listNames(namesOf(spare))}` : undefined;
}

function digestIn({ environment, flags }: StaticPod): string | undefined {
  const inFlag = new RegExp(`${INPUTS_VARIABLE}_([\\w-]+)=`).exec(flags.get('vmodule')?.join() ?? '')?.[1];
  return environment.get(INPUTS_VARIABLE) ?? inFlag;
}

/** For a manifest that tsprov has not written, and that so does not say what its pod was started with. */
async function haveInputsChanged(
  cluster: Cluster,
  host: ClusterHost,
  component: Component,
  read: readonly string[],
): Promise<boolean> {
  if (cluster.forecast?.among(host.name, read).size) return true;
  const { settings } = cluster;
  const files = componentOptions(settings, host, component).files.filter(({ path }) => !path.startsWith(PATCH_DIR));
  const found = await readSections(host.remote, {
    newer: fromFiles(
      `the files of ${component}`,
      sh`find -L ${[...read, ...files.map(({ path }) => path)]} -newer ${ADOPTED_MARK} -newer ${manifestPath(component)}`,
    ),
    patches: fromFiles(KUBESPRAYS_PATCH_DIR, sh`ls -v ${KUBESPRAYS_PATCH_DIR}/${component}[0-9]*`),
  });
  const patchPaths = nonEmptyLines(found.patches);
  const installed = await readFiles(host.remote, [...patchPaths, ...files.map(({ path }) => path)]);
  const patches = settings.kubeadm_patches.filter(({ target }) => target === component).map(({ patch }) => patch);
  const isThere = (text: string | undefined, wanted: string): boolean =>
    text?.trim() === wanted.trim() || (wanted.includes(': ') && meansTheSame(yamlObject(text), yamlObject(wanted)));
  const hasPatches =
    patches.length === 0 ||
    meansTheSame(
      patchPaths.map((path) => yamlObject(installed.get(path))),
      patches,
    );
  return (
    found.newer !== '' || !hasPatches || !files.every(({ path, content }) => isThere(installed.get(path), content))
  );
}

/** Why a pod's manifest has to be written anew, if it has. */
async function whyRewritten(
  cluster: Cluster,
  host: ClusterHost,
  component: Component,
  { files, digest, signerFile }: PodInputs,
): Promise<string | undefined> {
  const pod = parseStaticPod(host.adoption!.own[component]);
  if (!pod) return 'its manifest is missing or damaged';
  const difference = manifestDifference(cluster, host, component, pod, signerFile);
  if (difference) return difference;
  const startedWith = digestIn(pod);
  const isStale = startedWith ? startedWith !== digest : await haveInputsChanged(cluster, host, component, files);
  return isStale ? 'its certificates or files changed' : undefined;
}

/** Gives a new control-plane host the files that the adopted flags name, such as the scheduler's configuration. */
async function copyMountedFiles(cluster: WritableCluster, host: WritableHost): Promise<void> {
  const peer = cluster.controlPlanes.find(({ adoption }) => adoption?.own['kube-apiserver']);
  if (!peer || peer === host) return;
  const named = COMPONENTS.flatMap((component) => {
    const { volumes = [], flags = new Map<string, string[]>() } = modelPod(host, component) ?? {};
    return [...volumes.map(({ hostPath }) => hostPath), ...[...flags.values()].flat()];
  });
  const paths = named.filter((path) => path.startsWith(`${KUBE_DIR}/`) && path !== cluster.settings.kube_cert_dir);
  const ofPeer = await readAnswer(peer.remote, fromFiles(KUBE_DIR, sh`find ${paths} -type f`));
  const files = [...new Set(nonEmptyLines(ofPeer))];
  const ofHost = nonEmptyLines(await readAnswer(host.remote, existing(files, KUBE_DIR)));
  const lacking = files.filter((path) => !ofHost.includes(path));
  const contents = await readFiles(peer.remote, lacking);
  await writeFiles(
    host,
    Array.from(contents, ([path, content]) => ({ path, content, mode: '0600' })),
  );
}

/** Keeps what was added to the manifests by hand or by another tool. By its name, this patch comes before the others. */
function keptEdits({ settings }: Cluster, host: ClusterHost): HostFile[] {
  return COMPONENTS.map((component) => {
    const appends = settings.kubeadm_patches.some(({ target, type }) => target === component && type === 'json');
    const patch = manifestEdits(host.adoption!.model[component], !appends);
    return { path: `${PATCH_DIR}/${component}+strategic.json`, content: JSON.stringify(patch), mode: '0600' };
  });
}

const ADOPTED_FORM: Form = {
  // Kubespray replaces it in every run with no restart: it is read at each handshake.
  restartsForEtcdLeaf: false,
  // The default policy is written once.
  keepsFile: (settings, path) =>
    settings.audit_policy_custom_rules === undefined && path === settings.audit_policy_file,
  isNew: ({ hasManifest }) => !hasManifest,
  isOutdated: () => false,
  whyRewritten,
  // Kubespray's manifests differ from ours in form, so writing one that is right would restart its pod.
  phasesFor: (pods) => pods.map((pod) => pod.replace('kube-', '')),
  patches: keptEdits,
  prepareNewHost: copyMountedFiles,
};

export function formOf({ adoption }: ClusterHost): Form {
  return adoption ? ADOPTED_FORM : OWN_FORM;
}

export function keepsKubeVip({ settings }: Cluster, { adoption }: ClusterHost): boolean {
  return Boolean(adoption?.isOriginal) && !settings.tsprov_manage.includes('kube_vip');
}

export function inspectClusterObjects(cluster: Cluster): Promise<Change> {
  return (isAdopted(cluster) ? inspectAdoptedObjects : inspectKubeadmObjects)(cluster);
}
