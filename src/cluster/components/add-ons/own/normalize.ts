// Brings a user's object into the form that the API server gives back, so that a second run finds no difference.
import { isMapping } from '../../../spec/objects/manifest.js';
import type { KubeObject } from '../../../spec/objects/types.js';

/** An object that has no field of tsprov's would not list it as a manager. */
const MARK = { 'tsprov/add-on': 'true' };
/** A controller replaces these with its CA. */
const PLACEHOLDERS: readonly unknown[] = ['', 'Cg==', null];
const HAS_CA_BUNDLE = /^(APIService|CustomResourceDefinition|(Mutating|Validating)WebhookConfiguration)$/;

function dropPlaceholders(value: unknown): void {
  if (isMapping(value) && PLACEHOLDERS.includes(value.caBundle)) delete value.caBundle;
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(dropPlaceholders);
}

export function readyToApply({ status: _status, ...given }: KubeObject, namespace: string): KubeObject {
  // What `kubectl get -o yaml` has saved still tells of the cluster that it came from.
  const { uid: _uid, resourceVersion: _version, managedFields: _fields, ...metadata } = given.metadata;
  const annotations = { ...metadata.annotations, ...MARK };
  const object: KubeObject = {
    ...given,
    metadata: { ...metadata, namespace: metadata.namespace || namespace, annotations },
  };
  if (HAS_CA_BUNDLE.test(object.kind)) dropPlaceholders(object);
  if (object.kind === 'ClusterRole' && object.aggregationRule) delete object.rules;
  if (object.kind === 'Secret' && object.apiVersion === 'v1' && isMapping(object.stringData)) {
    const encoded = Object.entries(object.stringData).map(([key, text]) => [
      key,
      typeof text === 'string' ? Buffer.from(text).toString('base64') : text,
    ]);
    object.data = { ...(object.data as object), ...(Object.fromEntries(encoded) as object) };
    delete object.stringData;
  }
  return object;
}
