// The variables that give one image of a publisher another name or tag.
import { optional, type Settings, type Variable } from '../declare.js';
import * as kind from '../kinds.js';

/** By the start of their variables' names: the publisher's name for each, without the registry. */
const IMAGES = {
  calico_node: 'calico/node',
  calico_cni: 'calico/cni',
  calico_policy: 'calico/kube-controllers',
  calico_typha: 'calico/typha',
  flannel: 'flannel-io/flannel',
  flannel_init: 'flannel-io/flannel-cni-plugin',
  cilium: 'cilium/cilium',
  cilium_operator: 'cilium/operator',
  cilium_hubble_envoy: 'cilium/cilium-envoy',
  cilium_hubble_relay: 'cilium/hubble-relay',
  cilium_hubble_ui: 'cilium/hubble-ui',
  cilium_hubble_ui_backend: 'cilium/hubble-ui-backend',
  metrics_server: 'metrics-server/metrics-server',
  metallb_controller: 'metallb/controller',
  metallb_speaker: 'metallb/speaker',
  cert_manager_controller: 'jetstack/cert-manager-controller',
  cert_manager_cainjector: 'jetstack/cert-manager-cainjector',
  cert_manager_webhook: 'jetstack/cert-manager-webhook',
  local_path_provisioner: 'rancher/local-path-provisioner',
} as const;

type Image = keyof typeof IMAGES;
type TagVariable = `${Exclude<Image, `metallb_${string}`> | 'metallb'}_image_tag`;

/** MetalLB's two images share one. */
const tagVariableOf = (image: Image): TagVariable =>
  `${image.replace(/^metallb_.*/, 'metallb')}_image_tag` as TagVariable;

export const imageTag: Variable<string> = optional(kind.word, "Its tag; the release's when unset");

export const imageVariables = Object.fromEntries(
  Object.entries(IMAGES).flatMap(([image, path]) => [
    [`${image}_image_repo`, optional(kind.repository, `In place of the image \`${path}\``)],
    [tagVariableOf(image as Image), imageTag],
  ]),
) as Record<`${Image}_image_repo` | TagVariable, Variable<string>>;

export type StatedImages = Partial<Settings<typeof imageVariables>>;

/** Kubespray has written versions both with the `v` and without, so either spelling means the publisher's tag. */
export function chosenTag(published: string, stated: string = published): string {
  return stated.replace(/^v/, '') === published.replace(/^v/, '') ? published : stated;
}

/** Cilium's chart adds the operator's flavour to its name. Flannel was on Docker Hub before. */
const PUBLISHED = /^(?:[^/]+\/)?([\w-]+\/[\w-]+?)(-generic)?:([\w.-]+)(@.+)?$/;

/** A publisher's image with the inventory's name and tag. `mirrored` gives the name where none is stated. */
export function statedImage(image: string, settings: StatedImages, mirrored: (name: string) => string): string {
  const [, path = '', flavour = '', published = '', digest = ''] = PUBLISHED.exec(image) ?? [];
  const key = (Object.keys(IMAGES) as Image[]).find(
    (each) => IMAGES[each] === path.replace(/^flannel\//, 'flannel-io/'),
  );
  if (!key) return mirrored(image);
  const [repository, tag] = [settings[`${key}_image_repo`], chosenTag(published, settings[tagVariableOf(key)])];
  const name = repository
    ? repository.replace(/(-generic)?$/, flavour)
    : mirrored(image.slice(0, -`:${published}${digest}`.length));
  return `${name}:${tag}${tag === published ? digest : ''}`;
}
