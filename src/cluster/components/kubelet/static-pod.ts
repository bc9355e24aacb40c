import type { Container } from '../../spec/objects/types.js';
import { yamlObject } from '../../spec/objects/yaml.js';

/** A host's path in a pod, as kubeadm's configuration has it. */
export interface Volume {
  readonly name: string;
  readonly hostPath: string;
  readonly mountPath: string;
  readonly readOnly: boolean;
  readonly pathType?: string | undefined;
}

export interface StaticPod {
  readonly image: string;
  /** Without their dashes. A few may be given more than once. */
  readonly flags: ReadonlyMap<string, readonly string[]>;
  readonly environment: ReadonlyMap<string, string | undefined>;
  readonly volumes: readonly Volume[];
}

export interface Manifest {
  spec: {
    containers?: (Container & { volumeMounts?: { name: string; mountPath: string; readOnly?: boolean }[] })[];
    volumes?: { name: string; hostPath?: { path: string; type?: string } }[];
  };
}

/** Undefined if the manifest is missing or damaged. */
export function parseStaticPod(manifest: string): StaticPod | undefined {
  const { spec } = yamlObject<Manifest>(manifest);
  const container = spec?.containers?.[0];
  if (!container) return undefined;
  const flags = new Map<string, string[]>();
  for (const word of [container.command ?? [], container.args ?? []].flat()) {
    const [, name, value = 'true'] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name) flags.set(name, [...(flags.get(name) ?? []), value]);
  }
  const volumes = (container.volumeMounts ?? []).flatMap(({ name, mountPath, readOnly = false }) => {
    const source = spec.volumes?.find((volume) => volume.name === name)?.hostPath;
    return source ? { name, hostPath: source.path, mountPath, readOnly, pathType: source.type || undefined } : [];
  });
  const environment = new Map(container.env?.map(({ name, value }) => [name, value]));
  return { image: container.image ?? '', flags, environment, volumes };
}

export const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;

export type Component = (typeof COMPONENTS)[number];

/** Holds a digest of what a component reads only when it starts, so that a change there restarts its pod. */
export const INPUTS_VARIABLE = 'TSPROV_INPUTS';
