// Which of a host's earlier manifests are a safe way back.
import { posix } from 'node:path';
import { script, sh } from '../../../transport/command.js';
import type { Cluster, ClusterHost, WritableCluster, WritableHost } from '../../hosts/cluster.js';
import { earlierFolder, restoreFiles } from '../../hosts/earlier-files.js';
import { pidsOf } from '../../hosts/processes.js';
import { readFiles } from '../../hosts/read.js';
import { restartService } from '../../hosts/units.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { KUBEADM_CONFIG_FILE } from '../../spec/layout.js';
import type { Workload } from '../../spec/objects/types.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { kubeletService } from '../kubelet/config.js';
import { componentProblem, manifestPath, notingReplacedPods } from '../kubelet/static-pod-state.js';
import { COMPONENTS, parseStaticPod } from '../kubelet/static-pod.js';
import { MANIFEST_RECORD } from './manifests.js';
import { componentOptions, encryptionFile, PATCH_DIR } from './options.js';
import { signerFile } from './trust.js';

export const CONTROL_PLANE_KEY = 'control-plane';
const KEY_FLAG = 'encryption-provider-config';

export function controlPlaneFiles({ settings }: Cluster, host: ClusterHost): string[] {
  const mounted = COMPONENTS.flatMap((component) => componentOptions(settings, host, component).files)
    .map(({ path }) => path)
    .filter((path) => posix.dirname(path) !== PATCH_DIR);
  return [...mounted, PATCH_DIR, KUBEADM_CONFIG_FILE, MANIFEST_RECORD, ...COMPONENTS.map(manifestPath)];
}

/** The earlier manifest with those of `words` that the present one has gained. */
export function withGainedWords(earlier: string, present: string, words: readonly string[]): string {
  type Pod = Workload['spec']['template'];
  const commandOf = (pod: Partial<Pod>): string[] => pod.spec?.containers[0]?.command ?? [];
  const pod = yamlObject<Pod>(earlier);
  const gained = words.filter(
    (word) => commandOf(yamlObject<Pod>(present)).includes(word) && !commandOf(pod).includes(word),
  );
  if (gained.length === 0 || commandOf(pod).length === 0) return earlier;
  const others = commandOf(pod).filter((word) => !gained.some((each) => each.split('=')[0] === word.split('=')[0]));
  pod.spec!.containers[0]!.command = [...others, ...gained];
  return yamlText(pod);
}

/** Why an API server that has served with its new manifest cannot have the earlier one again. */
export function whyApiServerStays(earlier: string, present: string): string | undefined {
  const [before, after] = [parseStaticPod(earlier), parseStaticPod(present)];
  const releaseOf = (image: string | undefined): string | undefined => /:v(\d+\.\d+)\./.exec(image ?? '')?.[1];
  if (releaseOf(before?.image) !== releaseOf(after?.image)) return `as ${releaseOf(after?.image)}`;
  const key = after?.flags.get(KEY_FLAG)?.join();
  return key && key !== before?.flags.get(KEY_FLAG)?.join() ? 'with its new encryption' : undefined;
}

export async function putBackControlPlane(cluster: WritableCluster, host: WritableHost): Promise<string | void> {
  const copyOf = (path: string): string => earlierFolder(CONTROL_PLANE_KEY) + path;
  const [manifests, api] = [COMPONENTS.map(manifestPath), manifestPath('kube-apiserver')];
  const found = await readFiles(host.remote, [...manifests, ...manifests.map(copyOf)]);
  // The cluster has moved on to these, whatever has failed: Secrets may be encrypted, and a CA is being replaced.
  const lasting = [
    `--${KEY_FLAG}=${encryptionFile(cluster.settings)}`,
    `--cluster-signing-cert-file=${signerFile(cluster)}`,
  ];
  const edited = manifests.flatMap((path) => {
    const earlier = found.get(copyOf(path)) ?? '';
    const content = withGainedWords(earlier, found.get(path) ?? '', lasting);
    return content === earlier ? [] : { path: copyOf(path), content, mode: '0600' };
  });
  await writeFiles(host, edited);
  const serves = (await componentProblem(cluster, host, 'kube-apiserver')) === undefined;
  const stays = serves ? whyApiServerStays(found.get(copyOf(api)) ?? '', found.get(api) ?? '') : undefined;
  const paths = stays ? manifests.filter((path) => path !== api) : controlPlaneFiles(cluster, host);
  const restore = notingReplacedPods(sh`${restoreFiles(CONTROL_PLANE_KEY, paths)} || exit`);
  // A kubelet that cannot reach the API ends no pod, and one that has just started holds none back.
  const end = serves
    ? undefined
    : sh`systemctl stop kubelet; kill -KILL $(${pidsOf('kube-apiserver')}) 2>/dev/null || true`;
  await mustRun(host, "put back the control plane's manifests", script([restore, end]));
  if (!serves) await restartService(host, kubeletService(cluster, host));
  return (
    stays && `Its API server has served ${stays}, and may have stored what the earlier one cannot read, so that stays.`
  );
}
