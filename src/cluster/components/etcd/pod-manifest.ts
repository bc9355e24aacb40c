// A member's static pod, in the shape that kubeadm gives it. Its flags go by the names of their environment variables.
import { posix } from 'node:path';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { etcdVariableOf } from '../../spec/features/node.js';
import { etcdAuthorityPaths } from '../../spec/layout.js';
import type { Metadata, PodSpec } from '../../spec/objects/types.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { parseStaticPod, INPUTS_VARIABLE } from '../kubelet/static-pod.js';
import { etcdForm } from './adopted.js';
import type { Environment } from './environment.js';

/** Among a pod's settings, its image. */
const IMAGE = 'image';

const WITHOUT_PROBES = { livenessProbe: undefined, readinessProbe: undefined, startupProbe: undefined };
const CLIENT_URLS_ANNOTATION = 'kubeadm.kubernetes.io/etcd.advertise-client-urls';

export function podSettings(manifest: string): Environment | undefined {
  const pod = parseStaticPod(manifest);
  if (!pod) return undefined;
  return new Map([
    [IMAGE, pod.image],
    ...Array.from(pod.flags, ([flag, values]) => [etcdVariableOf(flag), values.at(-1)!] as const),
  ]);
}

function newPod(host: PlannedHost): { metadata: Metadata; spec: PodSpec } {
  const folders = {
    'etcd-data': host.settings.etcd_data_dir,
    'etcd-certs': posix.dirname(etcdAuthorityPaths(host).key),
  };
  const container = {
    name: 'etcd',
    image: '',
    imagePullPolicy: 'IfNotPresent',
    resources: { requests: { cpu: '100m', memory: '100Mi' } },
    volumeMounts: Object.entries(folders).map(([name, mountPath]) => ({ name, mountPath })),
  };
  const spec = {
    hostNetwork: true,
    priorityClassName: 'system-node-critical',
    containers: [container],
    volumes: Object.entries(folders).map(([name, path]) => ({ name, hostPath: { path, type: 'DirectoryOrCreate' } })),
  };
  return {
    metadata: { name: 'etcd', namespace: 'kube-system', labels: { component: 'etcd', tier: 'control-plane' } },
    spec,
  };
}

export function podManifest(host: PlannedHost, settings: Environment, digest: string, installed: string): string {
  const basis = etcdForm(host).podBasis(installed);
  const found = parseStaticPod(basis) ? yamlObject<ReturnType<typeof newPod>>(basis) : {};
  const { metadata, spec } = { ...newPod(host), ...found };
  const flags = [...settings]
    .filter(([name]) => name.startsWith('ETCD_'))
    .map(([name, value]) => `--${name.slice('ETCD_'.length).toLowerCase().replaceAll('_', '-')}=${value}`);
  const metricsOf = (each: Environment | undefined): string | undefined => each?.get('ETCD_LISTEN_METRICS_URLS');
  // kubeadm's probes ask there, and the kubelet would kill a member that no longer answers them.
  const probes = metricsOf(podSettings(installed)) === metricsOf(settings) ? {} : WITHOUT_PROBES;
  const [container, ...others] = spec.containers;
  const env = [
    ...(container!.env ?? []).filter(({ name }) => name !== INPUTS_VARIABLE),
    // A process does not show its image, so without this the old one would pass for the new.
    { name: INPUTS_VARIABLE, value: `${digest} ${settings.get(IMAGE)}` },
  ];
  const annotations = { ...metadata.annotations, [CLIENT_URLS_ANNOTATION]: settings.get('ETCD_ADVERTISE_CLIENT_URLS') };
  return yamlText({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, annotations },
    spec: {
      ...spec,
      containers: [
        { ...container, ...probes, image: settings.get(IMAGE), command: ['etcd', ...flags], env },
        ...others,
      ],
    },
  });
}
