import { createHash } from 'node:crypto';
import { FindingsError } from '../../core/errors.js';
import { script, sh, type Command } from '../../transport/command.js';
import { readAnswer, readSections } from '../../transport/probe.js';
import { existing, linesMatching, searchFor, textOf, type Question } from '../../transport/question.js';
import { apiProxyAnswers } from '../components/api-proxy/proxies.js';
import { copyMountedFiles, keptEdits, whyRewritten } from '../components/control-plane/adopted.js';
import { grantKubeletAccess, inspectKubeletAccess } from '../components/control-plane/bindings.js';
import { clusterConfiguration, initConfiguration, kubeadm } from '../components/control-plane/kubeadm-config.js';
import { componentOptions, encryptionFile, PATCH_DIR } from '../components/control-plane/options.js';
import { restartedComponents } from '../components/control-plane/pod-restarts.js';
import { signerFile } from '../components/control-plane/trust.js';
import { kubeletService } from '../components/kubelet/config.js';
import { isKubeletCutOff } from '../components/kubelet/node-report.js';
import {
  ATTEMPT_MARK,
  componentFailure,
  componentProblem,
  manifestPath,
  notingReplacedPods,
} from '../components/kubelet/static-pod-state.js';
import { COMPONENTS, type Component } from '../components/kubelet/static-pod.js';
import { fileDiff, type Change, interrupting, type Step } from '../hosts/change.js';
import {
  hostNamed,
  type Cluster,
  type ClusterHost,
  type WritableCluster,
  type WritableHost,
} from '../hosts/cluster.js';
import { otherVolumePluginDir } from '../hosts/folders.js';
import { printUpcoming } from '../hosts/forecast.js';
import { readServiceState, watchUnit } from '../hosts/units.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { mustRun, writeFiles } from '../hosts/write.js';
import { KUBESPRAY_FILES } from '../spec/adoption.js';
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
} from '../spec/layout.js';
import { yamlText } from '../spec/objects/yaml.js';
import { chosen, isOlderThan, listNames } from '../spec/spec.js';
import { KUBERNETES_CHANGES } from '../spec/versions/table.js';
import { restartOutOfTurn } from './service-roll.js';
import { restartAndWait } from './services.js';
import { needsKubeletRestart } from './trial.js';

const LIMIT_SECONDS = 600;
/** The sums of the manifests and of the configuration that they were made from: an edit by hand shows against it. */
const MANIFEST_RECORD = `${STATE_DIR}/control-plane.sha256`;
// kubeadm's checks that expect a host on which nothing has been tried yet.
const RESUMED_CHECKS = [...COMPONENTS, 'etcd'].map((name) => `FileAvailable--etc-kubernetes-manifests-${name}.yaml`);

interface HostState {
  readonly name: string;
  readonly installedConfig: string;
  readonly wantedConfig: string;
  readonly isNew: boolean;
  readonly isOutdated: boolean;
  /** The manifests do not name the wanted images yet, so the host may lack them. */
  readonly needsImages: boolean;
  /** The pods whose manifests will change, each with the reason. */
  readonly restarts: ReadonlyMap<Component, string>;
  /** The installed configuration is another tool's, and holds its keys. */
  readonly isAdopted: boolean;
  readonly problems: readonly string[];
  readonly servesApi: boolean;
}

/**
 * kubeadm writes the static pods on every control-plane host alike: none is the first, and none has to join.
 * `needsKey` names the API servers that get the encryption key although encryption is turned off.
 */
export async function inspectControlPlane(
  cluster: Cluster,
  needsKey: (host: ClusterHost) => boolean = () => false,
): Promise<Change> {
  const withKey = { ...cluster, settings: { ...cluster.settings, kube_encrypt_secret_data: true } };
  const [access, ...states] = await Promise.all([
    inspectKubeletAccess(cluster),
    ...chosen(cluster.controlPlanes).map((host) => observeHost(needsKey(host) ? withKey : cluster, host)),
  ]);
  const due = states.filter(({ isOutdated, problems }) => isOutdated || problems.length > 0);
  const changed = due.filter((state) => !state.isAdopted && state.installedConfig !== state.wantedConfig);
  // In a plan, the step that issues this certificate has listed the binding already.
  const certificate = `${cluster.settings.kube_cert_dir}/apiserver-kubelet-client.crt`;
  const isListed = states.some(({ name }) => cluster.forecast?.among(name, [certificate]).size);
  return {
    steps: [
      ...(access && !isListed ? access.steps : []),
      ...due.flatMap((state) => describe(state, cluster.controlPlanes.length)),
    ],
    diffs: changed.map(({ name, installedConfig, wantedConfig }) =>
      fileDiff(name, KUBEADM_CONFIG_FILE, installedConfig, wantedConfig),
    ),
    async apply(writable) {
      const converge = (state: HostState): Promise<void> =>
        convergeHost(writable, hostNamed(writable, state.name), state);
      await access?.apply(writable);
      // Those that are down have nothing to lose. Those that serve go one by one, and a failure stops the roll.
      await allFinished(due.filter(({ servesApi }) => !servesApi).map(converge));
      // A cluster that is new, or was restored from a snapshot without the binding.
      if (!access) await grantKubeletAccess(writable);
      const serving = due.filter(({ servesApi }) => servesApi);
      for (const state of serving.sort((left, right) => right.problems.length - left.problems.length))
        await converge(state);
    },
  };
}

export function describeRestart(pod: Component, hostName: string, reason: string, hostCount: number): Step {
  const apiEffect = hostCount > 1 ? 'the other API servers keep serving' : 'the API is briefly unavailable';
  const effect = pod === 'kube-apiserver' ? apiEffect : 'pods keep running';
  return interrupting('control-plane', `restart ${pod} on ${hostName}: ${reason}; ${effect}`);
}

function describe(state: HostState, hostCount: number): Step[] {
  const { name, isNew, isOutdated, problems } = state;
  if (isNew) return [`start the control plane on ${name}`];
  const kubeletRestart =
    problems.length > 0
      ? [
          interrupting(
            'node',
            `restart kubelet.service on ${name}, to bring back the control plane (${problems.join('; ')})`,
          ),
        ]
      : [];
  if (!isOutdated) return kubeletRestart;
  const restarts = Array.from(state.restarts, ([pod, reason]) => describeRestart(pod, name, reason, hostCount));
  return [`rewrite the control plane's manifests on ${name}`, ...restarts, ...kubeletRestart];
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
      // Kubespray replaces it in every run with no restart: it is read at each handshake.
      ...(host.adoption ? [] : [etcdLeafPaths('node', host).certificate]),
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
  const defaultPolicy = settings.audit_policy_custom_rules === undefined && settings.audit_policy_file;
  // An adopted host gets the default policy once, and then keeps whatever is there.
  const written = files.filter(({ path }) => !host.adoption || path !== defaultPolicy);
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

async function observeHost(cluster: Cluster, host: ClusterHost): Promise<HostState> {
  const files = inputFiles(cluster, host);
  const [output, problems] = await Promise.all([
    readSections(host.remote, {
      ...byComponent((component) => digestOf(component, sh`cat ${files[component]}`)),
      signer: existing([signerFile(cluster)]),
      config: textOf(KUBEADM_CONFIG_FILE),
      image: linesMatching(' image: ', manifestPath('kube-apiserver')),
      // sha256sum complains of an edit as of a file that it cannot read. problemsOf reads those files too.
      record: searchFor(
        MANIFEST_RECORD,
        sh`cat ${MANIFEST_RECORD} >/dev/null && echo present && sha256sum -c ${MANIFEST_RECORD} 2>/dev/null && echo intact`,
      ),
    }),
    problemsOf(cluster, host),
  ]);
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
  const reconfigured = restartedComponents(output.config, wantedConfig);
  const reasons = await Promise.all(
    COMPONENTS.map(async (pod) => {
      if (host.adoption)
        return whyRewritten(cluster, host, pod, {
          files: files[pod],
          digest: inputs[pod],
          signerFile: particulars.signerFile,
        });
      if (reconfigured.includes(pod)) return 'its settings or certificates changed';
      return output.record.includes(`${manifestPath(pod)}: FAILED`) ? 'its manifest was edited' : undefined;
    }),
  );
  const restarts = new Map(COMPONENTS.flatMap((pod, index) => (reasons[index] ? [[pod, reasons[index]]] : [])));
  return {
    name: host.name,
    installedConfig: output.config,
    wantedConfig,
    isAdopted: Boolean(host.adoption),
    isNew: host.adoption ? output.image === '' : !output.record.includes('present'),
    isOutdated: host.adoption ? restarts.size > 0 : output.config !== wantedConfig || !output.record.includes('intact'),
    needsImages: !output.image.includes(
      ` ${cluster.settings.kube_image_repo}/kube-apiserver:v${cluster.settings.kube_version}\n`,
    ),
    restarts,
    problems: Array.from(problems, ([component, problem]) => `${component}: ${problem}`),
    servesApi: !problems.has('kube-apiserver'),
  };
}

async function problemsOf(cluster: Cluster, host: ClusterHost): Promise<Map<Component, string>> {
  const problems = await Promise.all(COMPONENTS.map((component) => componentProblem(cluster, host, component)));
  return new Map(COMPONENTS.flatMap((component, index) => (problems[index] ? [[component, problems[index]]] : [])));
}

async function convergeHost(cluster: WritableCluster, host: WritableHost, state: HostState): Promise<void> {
  const hasUnhealthyPods = state.problems.length > 0;
  // Asked first, as the new manifests may take the API away.
  const isCutOff = !hasUnhealthyPods && (await isKubeletCutOff(cluster, host));
  if (state.isOutdated)
    await writeFiles(host, [{ path: KUBEADM_CONFIG_FILE, content: state.wantedConfig, mode: '0640' }]);
  await mustRun(host, 'note the attempt', sh`mkdir -p ${STATE_DIR} && : > ${ATTEMPT_MARK}`);
  // The survey is older than an earlier roll of this run.
  if (host.survey.installed.apiProxy && !state.servesApi) await stopApiProxy(cluster, host);
  if (state.isOutdated) await writeManifests(cluster, host, state);
  const kubelet = await readServiceState(host.remote, kubeletService(cluster, host));
  if (!needsKubeletRestart(kubelet, { hasUnhealthyPods, isCutOff })) return awaitComponents(cluster, host);
  const restartKubelet = async (): Promise<void> => {
    await restartAndWait(cluster, host.name, 'kubelet');
    // Before the Ready gate: an API server that fails explains why its node does not report.
    await awaitComponents(cluster, host);
  };
  await (kubelet.stale ? restartOutOfTurn(cluster, host, restartKubelet) : restartKubelet());
}

async function awaitComponents(cluster: Cluster, host: ClusterHost): Promise<void> {
  const checkKubelet = watchUnit(host, KUBELET_UNIT);
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const problems = await problemsOf(cluster, host);
    if (problems.size === 0) return undefined;
    await checkKubelet();
    const failures = await Promise.all(Array.from(problems.keys(), (component) => componentFailure(host, component)));
    const found = failures.filter((failure) => failure !== undefined);
    if (found.length > 0) throw new FindingsError(found);
    const evidence = Array.from(problems, ([component, problem]) => `${component}: ${problem}`);
    return new Pending(`${listNames([...problems.keys()])} on ${host.name} to be healthy`, [host.name], evidence);
  });
}

/** A worker that joins the control plane has the proxy on the API server's port. */
async function stopApiProxy(cluster: WritableCluster, host: WritableHost): Promise<void> {
  await mustRun(host, 'remove the API proxy', sh`rm -f ${API_PROXY_MANIFEST} ${KUBESPRAY_FILES.haproxyPod}`);
  await waitFor(cluster, LIMIT_SECONDS, async () =>
    (await apiProxyAnswers(cluster, host.remote))
      ? new Pending(`the API proxy on ${host.name} to end`, [host.name])
      : undefined,
  );
}

async function writeManifests(cluster: WritableCluster, host: WritableHost, state: HostState): Promise<void> {
  const { signal } = cluster;
  const phase = (...words: string[]): Command =>
    sh`${kubeadm(host)} init phase ${words} --config ${KUBEADM_CONFIG_FILE}`;
  const files = [
    ...keptEdits(cluster, host),
    ...COMPONENTS.flatMap((component) => componentOptions(cluster.settings, host, component).files),
  ];
  if (files.length > 0) await mustRun(host, 'remove the earlier patches', sh`rm -rf ${PATCH_DIR}`);
  await writeFiles(host, files);
  if (state.isAdopted && state.isNew) await copyMountedFiles(cluster, host);
  // The other tool's manifests differ from ours in form, so writing one that is right would restart its pod.
  const pods = state.isAdopted ? Array.from(state.restarts.keys(), (pod) => pod.replace('kube-', '')) : ['all'];
  // This pulls the images too, so a running pod is never stopped for one that cannot start.
  if (state.isNew || state.needsImages) {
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
      notingReplacedPods(script(pods.map((pod) => phase('control-plane', pod)))),
      sh`sha256sum ${KUBEADM_CONFIG_FILE} ${[...COMPONENTS.map(manifestPath), ...files.map(({ path }) => path)]} > ${MANIFEST_RECORD}`,
    ]),
  );
}
