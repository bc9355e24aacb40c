// Edits to a publisher's manifest. A lookup fails if the manifest lacks what should be changed.
import { InputError } from '../../../core/errors.js';
import { statedImage, type StatedImages } from '../features/images.js';
import type { JsonObject } from '../kinds.js';
import type { Container, KubeObject, Workload } from './types.js';

export type Registries = Readonly<Record<`${'kube' | 'quay' | 'github' | 'docker'}_image_repo`, string>> & StatedImages;

export function findObject<T extends KubeObject>(objects: readonly KubeObject[], kind: string, name: string): T {
  const found = objects.find((object) => object.kind === kind && object.metadata.name === name);
  if (found) return found as T;
  throw new InputError(`the publisher's manifest has no ${kind} named ${name}`, {
    code: 'artifact-unavailable',
    fix: "Use the publisher's own manifest, of a version that has it.",
  });
}

export function daemonContainer(objects: readonly KubeObject[], daemonSet: string): Container {
  return findObject<Workload>(objects, 'DaemonSet', daemonSet).spec.template.spec.containers[0]!;
}

export function setEnvironment(container: Container, values: Readonly<Record<string, string>>): void {
  const others = (container.env ?? []).filter(({ name }) => !(name in values));
  container.env = [...others, ...Object.entries(values).map(([name, value]) => ({ name, value }))];
}

/** The image as the inventory names it, or in the registry that it has for the public one. */
export function inRegistry(image: string, settings: Registries): string {
  const registries = new Map([
    ['registry.k8s.io', settings.kube_image_repo],
    ['quay.io', settings.quay_image_repo],
    ['ghcr.io', settings.github_image_repo],
    ['docker.io', settings.docker_image_repo],
  ]);
  // Any other registry is the user's choice.
  return statedImage(image, settings, (name) => name.replace(/^[^/]+/, (host) => registries.get(host) ?? host));
}

export function useRegistries(objects: readonly KubeObject[], settings: Registries): void {
  for (const object of objects.filter(({ kind }) => kind === 'DaemonSet' || kind === 'Deployment')) {
    const { containers, initContainers = [] } = (object as Workload).spec.template.spec;
    for (const container of [...initContainers, ...containers]) container.image = inRegistry(container.image, settings);
  }
}

export function setFlags(container: Container, flags: Readonly<Record<string, string | boolean>>): void {
  const others = (container.args ?? []).filter((word) => !(word.replace(/^--|=.*/g, '') in flags));
  container.args = [...others, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
}

/** Adds to what the publisher has set. */
export function place(
  workload: Workload,
  nodeSelector: JsonObject = {},
  tolerations: readonly JsonObject[] = [],
  affinity: JsonObject = {},
): void {
  const pod = workload.spec.template.spec;
  if (Object.keys(nodeSelector).length > 0) pod.nodeSelector = { ...pod.nodeSelector, ...nodeSelector };
  if (tolerations.length > 0) pod.tolerations = [...(pod.tolerations ?? []), ...tolerations];
  if (Object.keys(affinity).length > 0) pod.affinity = { ...pod.affinity, ...affinity };
}
