// The images that Kubernetes objects run, and when a node would pull them.
import type { ConfigMap, Container, KubeObject, PodSpec } from '../spec/objects/types.js';
import { yamlObject, yamlText } from '../spec/objects/yaml.js';
import type { ClusterSettings } from '../spec/variables.js';

/** A pod, a workload, a CronJob, or a template in one of these. */
interface PodOwner {
  readonly spec?: Partial<PodSpec> & { template?: PodOwner; jobTemplate?: PodOwner };
}

/** The local-path provisioner keeps the pod that it starts as text in its ConfigMap. */
const HELPER_POD = 'helperPod.yaml';
/** cert-manager names the image of the pods that it starts in a flag. */
const IMAGE_FLAG = /^--acme-http01-solver-image=(.+)/;

/** A user's object may have anything under these names. */
function containersOf({ spec }: PodOwner): Container[] {
  const template = spec?.template ?? spec?.jobTemplate;
  if (template) return containersOf(template);
  return [spec?.initContainers, spec?.containers]
    .flat()
    .filter((each): each is Container => typeof each?.image === 'string');
}

function helperPodOf(object: KubeObject): PodOwner {
  return yamlObject<PodOwner>((object as ConfigMap).data?.[HELPER_POD]);
}

export function imagesOf(objects: readonly KubeObject[]): string[] {
  return objects
    .flatMap((object) => [object as PodOwner, helperPodOf(object)].flatMap(containersOf))
    .flatMap(({ image, args }) => [image, ...[args ?? []].flat().flatMap((word) => IMAGE_FLAG.exec(word)?.[1] ?? [])]);
}

/** Without a policy, an image that has no tag or `latest` is always pulled too. Tells whether it changed anything. */
function stopPulling(owner: PodOwner): boolean {
  const pulling = containersOf(owner).filter(({ image, imagePullPolicy }) =>
    imagePullPolicy ? imagePullPolicy === 'Always' : /:latest(@|$)|(^|\/)[^:/]+$/.test(image),
  );
  for (const container of pulling) container.imagePullPolicy = 'IfNotPresent';
  return pulling.length > 0;
}

/** With a bundle, makes the objects' pods run the images that the node has. */
export function withBundledImages(settings: ClusterSettings, objects: KubeObject[]): KubeObject[] {
  if (settings.tsprov_bundle === undefined) return objects;
  for (const object of objects) {
    stopPulling(object as PodOwner);
    const helper = helperPodOf(object);
    if (stopPulling(helper)) (object as ConfigMap).data![HELPER_POD] = yamlText(helper);
  }
  return objects;
}
