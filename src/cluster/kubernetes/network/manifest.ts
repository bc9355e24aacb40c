// Edits to a publisher's manifest. Each fails if the manifest lacks what it should change.
import { InputError } from '../../../core/errors.js';
import type { ClusterSettings } from '../../spec/variables.js';
import type { Container, KubeObject, Workload } from '../objects.js';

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

/** The image in the registry that the inventory has for its public one. Any other registry is the user's choice. */
export function inRegistry(image: string, settings: ClusterSettings): string {
  const registries = new Map([
    ['registry.k8s.io', settings.kube_image_repo],
    ['quay.io', settings.quay_image_repo],
    ['ghcr.io', settings.github_image_repo],
    ['docker.io', settings.docker_image_repo],
  ]);
  return image.replace(/^[^/]+/, (registry) => registries.get(registry) ?? registry);
}

export function useRegistries(objects: readonly KubeObject[], settings: ClusterSettings): void {
  for (const object of objects.filter(({ kind }) => kind === 'DaemonSet' || kind === 'Deployment')) {
    const { containers, initContainers = [] } = (object as Workload).spec.template.spec;
    for (const container of [...initContainers, ...containers]) container.image = inRegistry(container.image, settings);
  }
}
