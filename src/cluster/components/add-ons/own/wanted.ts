// The user's add-ons as this cluster takes them.
import { FindingsError } from '../../../../core/errors.js';
import type { Cluster } from '../../../hosts/cluster.js';
import type { KubeClient } from '../../../kube-api/client.js';
import { defines, Discovery, isDefinition, servedApis } from '../../../kube-api/discovery.js';
import type { KubeObject } from '../../../spec/objects/types.js';
import type { Supplies } from '../../../supply/supplies.js';
import { ownAddOns, ownImages, requireAgreement, type OwnAddOn } from './render.js';

/** Rendered for the APIs that it serves, and with a namespace only on the objects that can have one. */
export async function wantedAddOns(cluster: Cluster, supplies: Supplies, api: KubeClient): Promise<OwnAddOn[]> {
  const discovery = new Discovery(api);
  const served = cluster.settings.tsprov_charts.length > 0 ? await servedApis(api) : [];
  const rendered = await ownAddOns(cluster, supplies, served);
  // Preflight has not seen what a chart adds for this cluster's APIs.
  const lacking = (await supplies.bundle?.lackingImages(ownImages(rendered), cluster.nodes)) ?? [];
  if (lacking.length > 0) throw new FindingsError(lacking);

  const definitions = rendered.flatMap(({ objects }) => objects.filter(isDefinition));
  const scoped = async (object: KubeObject): Promise<KubeObject> => {
    const scope = definitions.find((definition) => defines(definition, object))?.spec.scope;
    if ((await discovery.isNamespaced(object)) ?? scope !== 'Cluster') return object;
    const { namespace: _namespace, ...metadata } = object.metadata;
    return { ...object, metadata };
  };
  const allScoped = (objects: readonly KubeObject[]): Promise<KubeObject[]> => Promise.all(objects.map(scoped));
  const addOns = await Promise.all(
    rendered.map(async ({ objects, renderAgain, ...addOn }) => ({
      ...addOn,
      objects: await allScoped(objects),
      renderAgain: renderAgain && (() => renderAgain().then(allScoped)),
    })),
  );
  requireAgreement(addOns);
  return addOns;
}
