import type { Settings, Variable } from '../declare.js';
import type { Registries } from '../objects/edit.js';
import type { Kind, KubeObject } from '../objects/types.js';
import type { Component } from '../versions/component.js';

type Variables = Readonly<Record<string, Variable>>;

/** Objects of an add-on's own kinds, which its controller has to admit. */
export interface Resources<Own extends Variables = Variables> {
  readonly label: string;
  /** In the order in which they are removed. */
  readonly kinds: readonly Kind[];
  objects(settings: Settings<Own>): KubeObject[];
  /** Why those that have left the inventory have to stay for now, if they do. */
  whyKept(leftovers: readonly KubeObject[], list: (path: string) => Promise<KubeObject[]>): Promise<string[]>;
}

/** All that is particular to one add-on. Its key in `ADD_ONS` gives it the variables `KEY_enabled` and `KEY_version`. */
export interface AddOn<Own extends Variables = Variables> extends Component {
  /** On GitHub: a file among the sources of a tag, or one that is built for its release. */
  readonly manifest: { readonly repository: string } & (
    { readonly path: string } | { readonly asset: string; readonly alternative?: string }
  );
  readonly namespace: string;
  /** Its image tells the version that runs. Empty for an add-on that has no pods. */
  readonly deployment: string;
  /** For one that people install themselves on any cluster: a definition by which their copy is told, and left alone. */
  readonly definition?: string;
  /** Matches the `NAMESPACE/NAME` of all objects that any release has. */
  readonly names: RegExp;
  /** It stays while a volume has that class. No other add-on makes one. */
  readonly hasStorageClass?: true;
  readonly variables: Own;
  /** Edits the publisher's objects. */
  configure(settings: Settings<Own> & Registries, objects: KubeObject[]): KubeObject[];
  /** Adds what is made at random, and so has to be taken from the cluster once it is there. */
  addSecrets?(
    settings: Settings<Own>,
    objects: KubeObject[],
    get: (path: string) => Promise<KubeObject | undefined>,
  ): Promise<void>;
  readonly resources?: Resources<Own>;
}

export function defineAddOn<Own extends Variables>(addOn: AddOn<Own>): AddOn<Own> {
  return addOn;
}
