import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { COMPONENTS, type Component } from '../kubelet/static-pod.js';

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

function valuesOf(configuration: string, fields: readonly string[]): string[] {
  const documents = parseAllDocuments(configuration);
  return fields.map((field) => JSON.stringify(documents.map((document) => document.getIn(field.split('.')))));
}

/** The pods whose manifests differ between two of kubeadm's configurations, and which the kubelet so restarts. */
export function restartedComponents(installed: string, wanted: string): Component[] {
  return COMPONENTS.filter((component) => {
    const fields = [...EVERY_POD, ...FIELDS[component]];
    return !isDeepStrictEqual(valuesOf(installed, fields), valuesOf(wanted, fields));
  });
}
