import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { readSections } from '../../transport/probe.js';
import { hintFrom, namesIn, searchFor, textOf, type Question } from '../../transport/question.js';
import { podSettings } from '../components/etcd/pod-manifest.js';
import type { Cluster, ClusterHost, SurveyedHost, WritableHost } from '../hosts/cluster.js';
import { awaitsAdoption } from '../hosts/survey.js';
import { environmentFile, writeFiles } from '../hosts/write.js';
import { EDITS_FILE, KUBESPRAY_FILES, type AdoptedFiles, type Adoption } from '../spec/adoption.js';
import { variablesOfHost, type VariablesOf } from '../spec/defaults.js';
import { CNI_BIN_DIR, ETCD_MANIFEST } from '../spec/layout.js';
import { SettingsReader } from '../spec/settings-reader.js';
import { withHosts } from '../spec/spec.js';
import { recordOfEdits, uneditedFiles } from './edits.js';
import { keptOn } from './kept.js';

const VERSIONED = ['kubeadm', 'kubectl'];

/** One host of another tool among tsprov's own hosts does not make the cluster another tool's. */
export function wasBuiltByAnother(hosts: readonly Pick<SurveyedHost, 'survey'>[]): boolean {
  const installed = hosts.map(({ survey }) => survey.installed);
  if (installed.some(({ isAdopted }) => isAdopted)) return true;
  return hosts.some(awaitsAdoption) && !installed.some(({ byTsprov, etcd, kubelet }) => byTsprov && (etcd || kubelet));
}

async function readAdoptedFiles(cluster: Cluster, { remote, settings, survey }: ClusterHost): Promise<AdoptedFiles> {
  const files = Object.entries(KUBESPRAY_FILES).map(([name, path]) => [name, textOf(path)]);
  const balancer = cluster.settings.loadbalancer_apiserver?.address;
  const certificates = cluster.settings.kube_cert_dir;
  const { etcdPod, ...read } = await readSections(remote, {
    etcdPod: textOf(ETCD_MANIFEST),
    ...(Object.fromEntries(files) as Record<keyof typeof KUBESPRAY_FILES, Question>),
    edits: textOf(EDITS_FILE),
    cniFiles: namesIn('/etc/cni/net.d'),
    apiCertificate: textOf(`${certificates}/apiserver.crt`),
    encryption: textOf(`${certificates}/secrets_encryption.yaml`),
    versions: hintFrom(
      'the versions of the programs',
      sh`cd ${settings.bin_dir} && for name in ${VERSIONED}; do
        case $name in kubeadm) set version ;; kubectl) set version --client ;; esac
        ./"$name" "$@" | grep -Eom1 '[0-9]+[.][0-9]+[.][0-9]+' | sed "s/^/$name=/; q"
      done`,
    ),
    programs: searchFor(
      settings.bin_dir,
      sh`ls ${settings.bin_dir} >/dev/null; for file in ${settings.bin_dir}/* ${CNI_BIN_DIR}/loopback; do
        [ ! -f "$file" ] || [ -e "\${file%/*}/.\${file##*/}.tsprov" ] || echo "\${file##*/}"
      done`,
    ),
  });
  const balancerNames = survey.resources.system.hostsLines
    .filter((line) => /^\s*(\S+)\s+\S+\s*$/.exec(line)?.[1] === (balancer ?? ''))
    .join('\n');
  const found = { ...read, balancerNames };
  return etcdPod ? { ...found, etcd: environmentFile(podSettings(etcdPod) ?? []) } : found;
}

function modelOf(candidates: readonly AdoptedFiles[]): AdoptedFiles {
  const names = Object.keys(candidates[0]!) as (keyof AdoptedFiles)[];
  return Object.fromEntries(
    names.map((name) => [name, candidates.find((each) => each[name])?.[name] ?? '']),
  ) as AdoptedFiles;
}

/** Gives each host of another tool's cluster its files, and their values for where the inventory has none. */
export async function withAdoption<Remote extends HostReader>(
  cluster: Cluster<Remote>,
  variablesOf: VariablesOf,
): Promise<Cluster<Remote>> {
  if (!wasBuiltByAnother(cluster.hosts)) return cluster;
  const found = await Promise.all(
    cluster.hosts.map(async (host) => {
      const own = await readAdoptedFiles(cluster, host);
      return { host, own, unedited: uneditedFiles(own, host.name) };
    }),
  );
  const setUp = found.filter(({ host: { survey } }) => survey.installed.etcd || survey.installed.kubelet);
  const modelsFor = (isControlPlane: boolean): AdoptedFiles[] => {
    const alike = setUp.filter(({ host }) => host.survey.installed.kubelet && host.isControlPlane === isControlPlane);
    return setUp.length > 0 ? [modelOf([...alike, ...setUp].map(({ unedited }) => unedited))] : [];
  };
  const models = { controlPlane: modelsFor(true), worker: modelsFor(false) };
  const hosts = found.map(({ host, own, unedited }) => {
    const model = modelOf([unedited, ...models[host.isControlPlane ? 'controlPlane' : 'worker']]);
    const reader = new SettingsReader(host.name, variablesOfHost(variablesOf, host), () => {});
    const written = [...variablesOf(host.name, new Map()).names()];
    const adoption: Adoption = {
      isOriginal: host.survey.installed.isOriginal || awaitsAdoption(host),
      own,
      model,
      stated: new Set(written.filter((name) => (reader.attempt(name) ?? '') !== '')),
    };
    return { ...host, adoption, kept: keptOn(adoption, host.survey.dropIns) };
  });
  return { ...cluster, ...withHosts(cluster, hosts) };
}

/** Before a host's files are edited, so that a killed run leaves no edit unrecorded, and after, to forget those undone. */
export async function keepRecordOfEdits(cluster: Cluster, host: WritableHost): Promise<void> {
  const running = await readAdoptedFiles(cluster, host);
  const content = recordOfEdits(cluster, host, running);
  // It may hold a registry's password.
  if (content !== running.edits) await writeFiles(host, [{ path: EDITS_FILE, content, mode: '0600' }]);
}
