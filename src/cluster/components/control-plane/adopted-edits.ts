// The part of an adopted pod that a line of the inventory changes, and that is put back when the line goes.
import type { PlannedCluster, PlannedHost } from '../../spec/addresses/plan.js';
import type { Intent } from '../../spec/edits.js';
import type { JsonObject } from '../../spec/kinds.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { parseStaticPod, type Component, type Manifest, type Volume } from '../kubelet/static-pod.js';
import { addedVolumes, isDerivedFlag, keptFlags, modelPod, type Flags } from './adopted-pods.js';
import { askedFlags } from './kubeadm-config.js';
import { componentOptions } from './options.js';

type PodFields = {
  readonly flags?: Record<string, string[]>;
  /** By the path in the pod. Each is a list of one, so that it counts as a single value. */
  readonly volumes?: Record<string, [Volume]>;
};

function fieldsOf(flags: Flags, volumes: readonly Volume[]): JsonObject {
  // Encryption comes and goes in stages, and not by an edit.
  const edited = Object.entries(flags).filter(
    ([name, value]) => value !== undefined && !isDerivedFlag(name) && name !== 'encryption-provider-config',
  );
  return {
    flags: Object.fromEntries(edited.map(([name, value]) => [name, [value!].flat()])),
    volumes: Object.fromEntries(
      volumes.map(({ name, hostPath, mountPath, readOnly, pathType }) => [
        mountPath,
        [{ name, hostPath, mountPath, readOnly, ...(pathType && { pathType }) }],
      ]),
    ),
  };
}

export function flagsAndVolumes(manifest: string): JsonObject {
  const pod = parseStaticPod(manifest);
  return pod ? fieldsOf(Object.fromEntries(pod.flags), pod.volumes) : {};
}

export function withFlagsAndVolumes(fields: JsonObject, manifest: string): string {
  const [pod, document] = [parseStaticPod(manifest), yamlObject<Manifest>(manifest) as Manifest];
  if (!pod) return manifest;
  const { flags = {}, volumes = {} } = fields as PodFields;
  const edited = (flagsAndVolumes(manifest) as PodFields).flags!;
  const all = [...[...pod.flags].filter(([name]) => !(name in edited)), ...Object.entries(flags)];
  const mounted = Object.values(volumes).flat();
  const isOther = ({ name }: { name: string }): boolean => !pod.volumes.some((each) => each.name === name);
  const [main, ...sidecars] = document.spec.containers!;
  const container = {
    ...main,
    command: [main!.command?.[0], ...all.flatMap(([name, values]) => values.map((value) => `--${name}=${value}`))],
    args: undefined,
    volumeMounts: [
      ...(main!.volumeMounts ?? []).filter(isOther),
      ...mounted.map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly })),
    ],
  };
  const sources = [
    ...(document.spec.volumes ?? []).filter(isOther),
    ...mounted.map(({ name, hostPath: path, pathType: type }) => ({ name, hostPath: { path, type } })),
  ];
  return yamlText({ ...document, spec: { ...document.spec, containers: [container, ...sidecars], volumes: sources } });
}

export function podIntent(cluster: PlannedCluster, host: PlannedHost, component: Component): Intent {
  const { flags = [], volumes = [] } = modelPod(host, component) ?? {};
  const kept = keptFlags(cluster.settings, host, component);
  const added = addedVolumes(host, component, componentOptions(cluster.settings, host, component).volumes);
  const asked = Object.entries(askedFlags(cluster, host, component)).filter(([, value]) => value !== undefined);
  const staying = volumes.filter(({ name }) => !added.some((volume) => volume.name === name));
  return {
    before: fieldsOf({ ...Object.fromEntries(flags), ...kept }, volumes),
    after: fieldsOf({ ...kept, ...Object.fromEntries(asked) }, [...staying, ...added]),
  };
}
