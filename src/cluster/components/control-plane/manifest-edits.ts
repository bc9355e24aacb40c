// What a pod's manifest has that kubeadm would not write again, as a patch for it.
import type { Container, Metadata, PodSpec } from '../../spec/objects/types.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import { parseStaticPod, INPUTS_VARIABLE } from '../kubelet/static-pod.js';

type Named = { readonly name: string };

interface Manifest {
  metadata: Partial<Metadata>;
  spec: Omit<PodSpec, 'containers'> & { containers: (Container & { volumeMounts?: Named[] })[]; volumes?: Named[] };
}

/** These follow from the inventory and the address plan. */
const MADE_ANEW = /^(image|imagePullPolicy|command|args|ports|httpGet|tcpSocket|kubeadm\.kubernetes\.io\/.*)$/;

/** Reaches into the probes too, whose timing stays while their address may move. */
function kept(fields: object | undefined): object {
  const entries = Object.entries(fields ?? {}).filter(([key]) => !MADE_ANEW.test(key));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key.endsWith('Probe') ? kept(value as object) : value]),
  );
}

/**
 * A strategic merge patch, to be applied before the inventory's own. Those of type `json` append to lists, so with
 * `keepsLists` off the lists are theirs to make.
 */
export function manifestEdits(manifest: string, keepsLists: boolean): object {
  const pod = parseStaticPod(manifest);
  if (!pod) return {};
  const { metadata, spec } = yamlObject<Manifest>(manifest) as Manifest;
  const [main, ...sidecars] = spec.containers;
  // The host's folders that the main container mounts are in kubeadm's configuration.
  const others = (items: readonly Named[] = []): Named[] =>
    items.filter(({ name }) => !pod.volumes.some((volume) => volume.name === name));
  const pruned = (fields: object): object =>
    Object.fromEntries(
      Object.entries(fields).filter(([, value]) => !Array.isArray(value) || (keepsLists && value.length > 0)),
    );
  const env = main!.env?.filter(({ name }) => name !== INPUTS_VARIABLE) ?? [];
  const container = pruned({ ...kept(main), env, volumeMounts: others(main!.volumeMounts) });
  return {
    metadata: { labels: kept(metadata.labels), annotations: kept(metadata.annotations) },
    spec: {
      ...pruned({ ...spec, volumes: others(spec.volumes) }),
      containers: [container, ...(keepsLists ? sidecars : [])],
    },
  };
}
