// The control plane's static pods on one host: how they differ from what is wanted, and kubeadm's writing of them.
import { createHash } from 'node:crypto';
import { script, sh, type Command } from '../../../transport/command.js';
import { readAnswer, readSections } from '../../../transport/probe.js';
import { existing, linesMatching, searchFor, textOf, type Question } from '../../../transport/question.js';
import { formOf } from './adopted.js';
import { clusterConfiguration, initConfiguration, kubeadm } from './kubeadm-config.js';
import { componentOptions, encryptionFile, PATCH_DIR } from './options.js';
import { signerFile } from './trust.js';
import { ATTEMPT_MARK, manifestPath, notingReplacedPods } from '../kubelet/static-pod-state.js';
import { COMPONENTS, type Component } from '../kubelet/static-pod.js';
import { fileDiff } from '../../hosts/change.js';
import { type Cluster, type ClusterHost, type WritableCluster, type WritableHost } from '../../hosts/cluster.js';
import { otherVolumePluginDir } from '../../hosts/folders.js';
import { printUpcoming } from '../../hosts/forecast.js';
import { unitStateOf, parseUnitState } from '../../hosts/units.js';
import { Pending, waitFor } from '../../hosts/wait.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { KUBESPRAY_FILES } from '../../spec/adoption.js';
import {
  API_PROXY_MANIFEST,
  ETCD_CLIENT_PORT,
  ETCD_PEER_PORT,
  etcdAuthorityPaths,
  etcdLeafPaths,
  KUBE_DIR,
  KUBEADM_CONFIG_FILE,
  KUBELET_UNIT,
  STATE_DIR,
} from '../../spec/layout.js';
import { yamlText } from '../../spec/objects/yaml.js';
import { isOlderThan } from '../../spec/spec.js';
import { KUBERNETES_CHANGES } from '../../spec/versions/table.js';
import { keepsKey } from './encryption/servers.js';
import { upgradeReason, type PartWork } from '../part.js';
import { processesOf } from '../../hosts/processes.js';
import { answersAtApiPort } from './api-port.js';
import { hastenReplacement } from '../kubelet/hasten.js';

const PROXY_END_SECONDS = 120;
/** The sums of the manifests and of the configuration that they were made from: an edit by hand shows against it. */
export const MANIFEST_RECORD = `${STATE_DIR}/control-plane.sha256`;
// kubeadm's checks that expect a host on which nothing has been tried yet.
const RESUMED_CHECKS = [...COMPONENTS, 'etcd'].map((name) => `FileAvailable--etc-kubernetes-manifests-${name}.yaml`);

interface Rewrite {
  readonly configuration: string;
  readonly isNew: boolean;
  /** The manifests do not name the wanted images yet, so the host may lack them. */
  readonly needsImages: boolean;
  /** The words for kubeadm's phase. */
  readonly pods: readonly string[];
}

function inputFiles({ settings }: Cluster, host: ClusterHost): Record<Component, string[]> {
  const inCertDir = (...names: string[]): string[] => names.map((name) => `${settings.kube_cert_dir}/${name}`);
  const shared = inCertDir('ca.crt', 'front-proxy-ca.crt', 'sa.pub');
  return {
    // apiserver.crt is not among them: the API server reloads that by itself.
    'kube-apiserver': [
      ...shared,
      ...inCertDir('apiserver-kubelet-client.crt', 'front-proxy-client.crt'),
      etcdAuthorityPaths(host).certificate,
      ...(formOf(host).restartsForEtcdLeaf ? [etcdLeafPaths('node', host).certificate] : []),
      ...(settings.kube_encrypt_secret_data ? [encryptionFile(settings)] : []),
    ],
    'kube-controller-manager': [...shared, `${KUBE_DIR}/controller-manager.conf`],
    'kube-scheduler': [`${KUBE_DIR}/scheduler.conf`],
  };
}

function byComponent<T>(make: (component: Component) => T): Record<Component, T> {
  return Object.fromEntries(COMPONENTS.map((component) => [component, make(component)])) as Record<Component, T>;
}

/** Covers what a process's arguments do not show, so that the old process is never taken for the new one. */
function inputsDigest({ settings }: Cluster, host: ClusterHost, component: Component, certificateSum: string): string {
  const { files, volumes } = componentOptions(settings, host, component);
  const written = files.filter(({ path }) => !formOf(host).keepsFile(settings, path));
  return createHash('sha256')
    .update(`${settings.kube_image_repo} ${settings.kube_version} ${certificateSum}`)
    .update(written.map(({ path, content }) => path + content).join())
    .update(
      volumes
        .map(({ name, hostPath, mountPath, readOnly, pathType }) => [name, hostPath, mountPath, readOnly, pathType])
        .join(),
    )
    .digest('base64url')
    .slice(0, 16);
}

function digestOf(component: Component, printFiles: Command): Question {
  return searchFor(`the files of ${component}`, sh`{ ${printFiles}; } | sha256sum`);
}

export async function inspectManifests(given: Cluster, host: ClusterHost): Promise<PartWork> {
  const withKey = { ...given, settings: { ...given.settings, kube_encrypt_secret_data: true } };
  const cluster = keepsKey(given, host) ? withKey : given;
  const files = inputFiles(cluster, host);
  const output = await readSections(host.remote, {
    ...byComponent((component) => digestOf(component, sh`cat ${files[component]}`)),
    signer: existing([signerFile(cluster)]),
    config: textOf(KUBEADM_CONFIG_FILE),
    image: linesMatching(' image: ', manifestPath('kube-apiserver')),
    // sha256sum complains of an edit as of a file that it cannot read. The health check reads those files too.
    record: searchFor(
      MANIFEST_RECORD,
      sh`cat ${MANIFEST_RECORD} >/dev/null && echo present && sha256sum -c ${MANIFEST_RECORD} 2>/dev/null && echo intact`,
    ),
    server: processesOf('kube-apiserver'),
    kubelet: unitStateOf(KUBELET_UNIT),
  });
  for (const component of COMPONENTS) {
    const upcoming = cluster.forecast?.among(host.name, files[component]);
    if (!upcoming?.size) continue;
    const contents = script(files[component].map((path) => printUpcoming(upcoming, path)));
    output[component] = await readAnswer(host.remote, digestOf(component, contents), { isSecret: true });
  }
  const inputs = byComponent((component) => inputsDigest(cluster, host, component, output[component]));
  const hasSigner = output.signer !== '' || cluster.forecast?.among(host.name, [signerFile(cluster)]).size;
  const volumePluginDir = otherVolumePluginDir(host.survey.resources.folders);
  const particulars = { inputs, signerFile: hasSigner ? signerFile(cluster) : undefined, volumePluginDir };
  const wantedConfig = yamlText(initConfiguration(cluster, host), clusterConfiguration(cluster, host, particulars));
  const form = formOf(host);
  const found = { configuration: output.config, record: output.record, hasManifest: output.image !== '' };
  const [running, version] = [/:v(\S+)$/m.exec(output.image)?.[1], cluster.settings.kube_version];
  const upgrade = running && running !== version ? upgradeReason(running, version) : undefined;
  const reasons = await Promise.all(
    COMPONENTS.map((pod) => {
      const podInputs = { files: files[pod], digest: inputs[pod], signerFile: particulars.signerFile };
      return form.whyRewritten(cluster, host, pod, { ...podInputs, wantedConfig, found });
    }),
  );
  const pods = COMPONENTS.filter((_, index) => reasons[index]);
  const isNew = form.isNew(found);
  const isOutdated = pods.length > 0 || form.isOutdated(found, wantedConfig);
  const rewrite = {
    configuration: wantedConfig,
    isNew,
    needsImages: !output.image.includes(` ${cluster.settings.kube_image_repo}/kube-apiserver:v${version}\n`),
    pods: form.phasesFor(pods),
  };
  const isDown = output.server === '' && parseUnitState(output.kubelet).phase !== 'running';
  const showsDiff = form.isOutdated(found, wantedConfig) && output.config !== wantedConfig;
  return {
    phase: isNew && output.server === '' ? 'absent' : isDown ? 'down' : 'running',
    restarts: pods.map((what) => ({ what, reason: upgrade ?? reasons[COMPONENTS.indexOf(what)]! })),
    isUpgrade: upgrade !== undefined && pods.length > 0,
    update: isOutdated ? `rewrite the control plane's manifests on ${host.name}` : undefined,
    diffs: showsDiff ? [fileDiff(host.name, KUBEADM_CONFIG_FILE, output.config, wantedConfig)] : [],
    async restart(writable, target) {
      await mustRun(target, 'note the attempt', sh`mkdir -p ${STATE_DIR} && : > ${ATTEMPT_MARK}`);
      // The survey is older than an earlier rollout of this run.
      if (host.survey.installed.apiProxy && output.server === '') await stopApiProxy(writable, target);
      if (isOutdated) await writeManifests({ ...writable, settings: cluster.settings }, target, rewrite);
      if (pods.length > 0 && output.server !== '')
        await hastenReplacement(
          target,
          pods.map((pod) => [pod, manifestPath(pod)]),
        );
    },
  };
}

/** A worker that joins the control plane has the proxy on the API server's port. */
async function stopApiProxy(cluster: WritableCluster, host: WritableHost): Promise<void> {
  await mustRun(host, 'remove the API proxy', sh`rm -f ${API_PROXY_MANIFEST} ${KUBESPRAY_FILES.haproxyPod}`);
  await waitFor(cluster, PROXY_END_SECONDS, async () =>
    (await answersAtApiPort(cluster, host))
      ? new Pending(`the API proxy on ${host.name} to end`, [host.name])
      : undefined,
  );
}

async function writeManifests(cluster: WritableCluster, host: WritableHost, rewrite: Rewrite): Promise<void> {
  const [{ signal }, form] = [cluster, formOf(host)];
  const phase = (...words: string[]): Command =>
    sh`${kubeadm(host)} init phase ${words} --config ${KUBEADM_CONFIG_FILE}`;
  const files = [
    ...form.patches(cluster, host),
    ...COMPONENTS.flatMap((component) => componentOptions(cluster.settings, host, component).files),
  ];
  if (files.length > 0) await mustRun(host, 'remove the earlier patches', sh`rm -rf ${PATCH_DIR}`);
  await writeFiles(host, [...files, { path: KUBEADM_CONFIG_FILE, content: rewrite.configuration, mode: '0640' }]);
  if (rewrite.isNew) await form.prepareNewHost(cluster, host);
  // This pulls the images too, so a running pod is never stopped for one that cannot start.
  if (rewrite.isNew || rewrite.needsImages) {
    const waived = cluster.settings.kubeadm_ignore_preflight_errors;
    // Preflight has looked at these, and knows our own services from others.
    const ports = [cluster.settings.kube_apiserver_port, 10250, 10257, 10259, ETCD_CLIENT_PORT, ETCD_PEER_PORT];
    const dataCheck = `DirAvailable-${host.settings.etcd_data_dir.replaceAll('/', '-')}`;
    // From 1.35 on, kubeadm refuses cgroup v1 even where the kubelet is told to accept it.
    const isOnCgroupV1 = host.survey.resources.cgroups.version === 1;
    const system = isOnCgroupV1 && !isOlderThan(cluster.settings, KUBERNETES_CHANGES.refusesCgroupV1);
    const ignored = waived.includes('all')
      ? ['all']
      : [
          ...RESUMED_CHECKS,
          dataCheck,
          ...ports.map((port) => `Port-${port}`),
          ...(system ? ['SystemVerification'] : []),
          // A restore that undoes an upgrade replaces the newer kubelet right after this.
          ...(cluster.savedVersions ? ['KubeletVersion'] : []),
          ...waived,
        ];
    cluster.emit({ type: 'waiting', pending: `kubeadm on ${host.name} to check the host and pull the images` });
    await mustRun(
      host,
      "pass kubeadm's preflight",
      phase('preflight', `--ignore-preflight-errors=${ignored.join(',')}`),
      { signal },
    );
  }
  await mustRun(
    host,
    "write the control plane's manifests",
    script([
      sh`set -e`,
      notingReplacedPods(script(rewrite.pods.map((pod) => phase('control-plane', pod)))),
      sh`sha256sum ${KUBEADM_CONFIG_FILE} ${[...COMPONENTS.map(manifestPath), ...files.map(({ path }) => path)]} > ${MANIFEST_RECORD}`,
    ]),
  );
}
