import type { ClusterHost } from '../../hosts/cluster.js';
import { parseAssignments } from '../../hosts/read.js';
import type { HostFile } from '../../hosts/write.js';
import { clusterDnsAddress } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import { KUBESPRAY_FILES, type Adoption } from '../../spec/adoption.js';
import type { Intent } from '../../spec/edits.js';
import type { JsonObject } from '../../spec/kinds.js';
import { meansTheSame } from '../../spec/meaning.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { isOlderThan, usesDnsCache } from '../../spec/spec.js';
import { KUBERNETES_CHANGES } from '../../spec/versions/table.js';
import {
  kubeletEnvironmentFile,
  kubeletFlags,
  kubeletConfiguration,
  resolverFile,
  statedKubeletFields,
} from './config.js';
import { kubeletForm } from './form.js';
import { withoutRemovedGateFields, withoutRemovedWords } from './removed-gates.js';

/** These name the host, or count on units and kernel parameters that only the other tool sets up. */
const OF_THE_HOST = /^(address|providerID|resolvConf|protectKernelDefaults|enforceNodeAllocatable|\w+Cgroups?)$/;
const FLAG_OF_THE_HOST = /^--(provider-id|node-labels|register-with-taints|\w+-cgroups|bootstrap-kubeconfig)=/;
const PLANNED_FLAG = /^--(config|kubeconfig|hostname-override|node-ip)=/;

/** The kubelet's arguments, which kubespray spreads over several variables and lines. */
export function kubeletWords(environmentFile: string): string[] {
  const values = [...parseAssignments(environmentFile.replaceAll('\\\n', ''))].filter(([name]) =>
    name.startsWith('KUBE'),
  );
  return values.flatMap(([, value]) =>
    Array.from(value.matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g), ([word, quoted]) => quoted?.replace(/\\(.)/g, '$1') ?? word),
  );
}

function nameOf(word: string): string {
  return word.split('=')[0]!;
}

/** The order counts only among the words of one name. */
export function wordsByName(words: readonly string[]): Record<string, string[]> {
  return Object.fromEntries(words.map(nameOf).map((name) => [name, words.filter((word) => nameOf(word) === name)]));
}

function modelWords({ own, model }: Adoption): string[] {
  return kubeletWords(model.kubeletFlags).filter((word) => own.kubeletFlags || !FLAG_OF_THE_HOST.test(word));
}

function wantedWords(host: ClusterHost, found: Adoption): string[] {
  const running = modelWords(found);
  // An older kubespray names no IPv6 address unless the inventory does.
  const hasAddress = !found.stated.has('ip6') && running.includes(`--node-ip=${host.addresses.bind.value}`);
  const asked = kubeletFlags(host).filter((flag) => !hasAddress || !flag.startsWith('--node-ip='));
  const missing = asked.filter((flag) => !` ${running.join(' ')} `.includes(` ${flag} `));
  const isReplaced = (word: string): boolean =>
    !asked.includes(word) && missing.some((flag) => nameOf(flag) === nameOf(word));
  return [...running.filter((word) => !isReplaced(word)), ...missing];
}

/** A worker that tsprov adds moves to kubespray's DNS cache once that answers there. The others' files stay as they are. */
export function awaitsAdoptedCache({ settings }: PlannedCluster, host: ClusterHost): boolean {
  return usesDnsCache(settings) && kubeletForm(host).joinsAdoptedCache;
}

function fieldsIntent(cluster: PlannedCluster, host: ClusterHost, { own, model }: Adoption): Intent {
  if (!model.kubelet)
    return { before: kubeletConfiguration(cluster, host), after: kubeletConfiguration(cluster, host) };
  const running = yamlObject<JsonObject>(model.kubelet) as JsonObject;
  const common = Object.entries(running).filter(([name]) => !OF_THE_HOST.test(name));
  const resolver = awaitsAdoptedCache(cluster, host) && { clusterDNS: [clusterDnsAddress(cluster)] };
  const base = own.kubelet ? running : { ...Object.fromEntries(common), resolvConf: resolverFile(host), ...resolver };
  // A host that has moved would keep listening on an address that it no longer has.
  const isMoved = !host.survey.addresses.some(({ address }) => address === running.address);
  const listensAnywhere = !own.kubelet || [undefined, '0.0.0.0', '::'].includes(running.address as string);
  const before = { ...base, ...(isMoved && !listensAnywhere && { address: host.addresses.bind.value }) };
  return { before, after: { ...before, ...statedKubeletFields(cluster, host, running) } };
}

export function kubeletIntents(
  cluster: PlannedCluster,
  host: ClusterHost,
  found: Adoption,
): Record<'kubelet' | 'kubeletFlags', Intent> {
  const edited = (words: readonly string[]): JsonObject =>
    wordsByName(words.filter((word) => !PLANNED_FLAG.test(word)));
  return {
    kubelet: fieldsIntent(cluster, host, found),
    kubeletFlags: { before: edited(modelWords(found)), after: edited(wantedWords(host, found)) },
  };
}

/** Those of the kubelet's files that have to change. */
export function adoptedKubeletFiles(cluster: PlannedCluster, host: ClusterHost, found: Adoption): HostFile[] {
  const { own } = found;
  const fields = withoutRemovedGateFields(cluster.settings, fieldsIntent(cluster, host, found).after);
  const words = withoutRemovedWords(cluster.settings, wantedWords(host, found));
  // What the inventory leaves unset may be missing from the file, where it means the kubelet's own default.
  const failCgroupV1 = !isOlderThan(cluster.settings, KUBERNETES_CHANGES.refusesCgroupV1);
  const implied = { failSwapOn: true, maxPods: 110, failCgroupV1 };
  const keepsFields =
    own.kubelet !== '' &&
    meansTheSame({ ...implied, ...yamlObject<JsonObject>(own.kubelet) }, { ...implied, ...fields });
  const keepsWords =
    own.kubeletFlags !== '' && meansTheSame(wordsByName(kubeletWords(own.kubeletFlags)), wordsByName(words));
  const path = /^PATH=.*$/m.exec(own.kubeletFlags)?.[0];
  const flags = kubeletEnvironmentFile(words) + (path ? `${path}\n` : '');
  return [
    ...(keepsFields ? [] : [{ path: KUBESPRAY_FILES.kubelet, content: yamlText(fields), mode: '0600' }]),
    ...(keepsWords ? [] : [{ path: KUBESPRAY_FILES.kubeletFlags, content: flags, mode: '0600' }]),
  ];
}
