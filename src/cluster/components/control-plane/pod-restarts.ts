import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { INPUTS_VARIABLE, type Component } from '../kubelet/static-pod.js';
import { KUBEADM_CONFIG_FILE } from '../../spec/layout.js';
import { differingNames } from '../../spec/meaning.js';
import { listNames } from '../../spec/spec.js';

const EVERY_POD = ['kubernetesVersion', 'imageRepository'];

/** The fields of kubeadm's configuration that reach each static pod's manifest. */
const FIELDS: Readonly<Record<Component, readonly string[]>> = {
  'kube-apiserver': [
    ...[
      'apiServer.extraArgs',
      'apiServer.extraEnvs',
      'apiServer.extraVolumes',
      'localAPIEndpoint',
      'etcd.external',
      'certificatesDir',
    ],
    ...['networking.serviceSubnet', 'networking.dnsDomain'],
  ],
  'kube-controller-manager': [
    ...['controllerManager', 'clusterName', 'certificatesDir'],
    ...['networking.serviceSubnet', 'networking.podSubnet'],
  ],
  'kube-scheduler': ['scheduler'],
};

const SECTIONS: Readonly<Record<Component, string>> = {
  'kube-apiserver': 'apiServer',
  'kube-controller-manager': 'controllerManager',
  'kube-scheduler': 'scheduler',
};

/** The digest of a pod's files, as a variable or, in the older format, as a log level. */
const DIGEST = new RegExp(`${INPUTS_VARIABLE}(_|\\s+value: )\\S+`, 'g');

function valuesOf(configuration: string, fields: readonly string[]): unknown[] {
  const documents = parseAllDocuments(configuration);
  return fields.map((field) =>
    JSON.parse(JSON.stringify(documents.map((document) => document.getIn(field.split('.'))))),
  );
}

function flagsOf(configuration: string, component: Component): object {
  type Flags = { name: string; value: string }[] | Record<string, string> | null;
  const [found] = valuesOf(configuration, [`${SECTIONS[component]}.extraArgs`]) as [Flags[]];
  const flags = found.find(Boolean) ?? {};
  return Array.isArray(flags) ? Object.fromEntries(flags.map(({ name, value }) => [name, value])) : flags;
}

/** Why a pod's manifest differs between two of kubeadm's configurations, so that the kubelet restarts it. */
export function whyReconfigured(installed: string, wanted: string, component: Component): string | undefined {
  const fields = [...EVERY_POD, ...FIELDS[component]];
  const differ = (one: string, other: string): boolean =>
    !isDeepStrictEqual(valuesOf(one, fields), valuesOf(other, fields));
  if (!differ(installed, wanted)) return undefined;
  const [before, after] = [installed.replace(DIGEST, INPUTS_VARIABLE), wanted.replace(DIGEST, INPUTS_VARIABLE)];
  if (!differ(before, after)) return 'its certificates or files changed';
  const flags = installed ? differingNames(flagsOf(before, component), flagsOf(after, component)) : [];
  return `${listNames(flags.map((name) => `--${name}`)) || KUBEADM_CONFIG_FILE} changed`;
}
