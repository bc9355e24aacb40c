import { InputError } from '../../../core/errors.js';
import { inRegistry } from '../../spec/objects/edit.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { readArchiveMember } from '../../supply/artifacts/tar.js';

interface ImageValues {
  readonly override?: string | null;
  readonly repository?: string;
  readonly suffix?: string;
  readonly tag?: string;
  readonly useDigest?: boolean;
  readonly digest?: string;
  readonly genericDigest?: string;
}

interface Part {
  readonly enabled?: boolean | null;
  readonly image?: ImageValues;
}

interface Values extends Part {
  readonly operator?: Part;
  readonly envoy?: Part;
  readonly hubble?: { readonly relay?: Part; readonly ui?: Part & Partial<Record<'backend' | 'frontend', Part>> };
}

/** The images of the agent, the operator, Envoy and Hubble. They come from the chart's values, as Helm runs only on a host. */
export async function ciliumImages(settings: ClusterSettings, chartFile: string): Promise<string[]> {
  const shipped = yamlObject<Values>(await readArchiveMember(chartFile, 'cilium/values.yaml').catch(() => ''));
  const own: Values = settings.cilium_extra_values ?? {};
  const agent = { ...shipped.image, ...own.image };
  const operator = { ...shipped.operator?.image, ...own.operator?.image };
  if (!agent.repository || !operator.repository)
    throw new InputError("Cilium's chart does not name its images in values.yaml", {
      code: 'artifact-unavailable',
      fix: "Use the publisher's own chart.",
    });
  const repository = `${operator.repository}-generic${operator.suffix ?? ''}`;
  const images: ImageValues[] = [agent, { ...operator, repository, digest: operator.genericDigest }];
  if (shipped.envoy?.image && (own.envoy?.enabled ?? shipped.envoy.enabled) !== false)
    images.push({ ...shipped.envoy.image, ...own.envoy?.image });
  if (settings.cilium_enable_hubble) {
    const [usual, stated] = [shipped.hubble, own.hubble];
    if (stated?.relay?.enabled !== false) images.push({ ...usual?.relay?.image, ...stated?.relay?.image });
    if ((stated?.ui?.enabled ?? settings.cilium_enable_hubble_ui) !== false)
      for (const part of ['backend', 'frontend'] as const)
        images.push({ ...usual?.ui?.[part]?.image, ...stated?.ui?.[part]?.image });
  }
  return images.map((image) => inRegistry(nameOf(image), settings));
}

function nameOf({ override, repository, tag, useDigest, digest }: ImageValues): string {
  return override || `${repository}${tag ? `:${tag}` : ''}${useDigest && digest ? `@${digest}` : ''}`;
}
