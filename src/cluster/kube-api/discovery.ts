import type { Kind, KubeObject } from '../spec/objects/types.js';
import type { KubeClient } from './client.js';

interface Resource {
  /** The plural, or `plural/subresource`. */
  name: string;
  kind: string;
  namespaced: boolean;
}

export interface Definition extends KubeObject {
  spec: { group: string; names: { kind: string }; versions: { name: string; served: boolean }[] };
}

export function isDefinition(object: KubeObject): object is Definition {
  return object.kind === 'CustomResourceDefinition' && object.apiVersion.startsWith('apiextensions.k8s.io/');
}

export function defines({ spec }: Definition, { apiVersion, kind }: Kind): boolean {
  return (
    spec.names.kind === kind &&
    spec.versions.some(({ name, served }) => served && apiVersion === `${spec.group}/${name}`)
  );
}

export function versionPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** Where an API server keeps each kind. It is asked once for each API version. */
export class Discovery {
  private readonly resources = new Map<string, Promise<Resource[]>>();

  constructor(private readonly api: KubeClient) {}

  /** Undefined if the kind is not served. As with kubectl, an object that needs a namespace and has none is in `default`. */
  async pathOf(object: KubeObject): Promise<string | undefined> {
    const { name, namespace } = object.metadata;
    const collection = await this.collectionOf(object, namespace || 'default');
    return collection && `${collection}/${encodeURIComponent(name)}`;
  }

  /** The path that lists a kind, in one namespace or in all. Undefined if the kind is not served. */
  async collectionOf({ apiVersion, kind }: Kind, namespace?: string): Promise<string | undefined> {
    if (!this.resources.has(apiVersion)) this.resources.set(apiVersion, this.ask(apiVersion));
    const resources = await this.resources.get(apiVersion)!;
    const resource = resources.find((entry) => entry.kind === kind && !entry.name.includes('/'));
    const scope = resource?.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
    return resource && `${versionPath(apiVersion)}${scope}/${resource.name}`;
  }

  /** For a kind that may have been defined since. */
  forget({ apiVersion }: Kind): void {
    this.resources.delete(apiVersion);
  }

  private async ask(apiVersion: string): Promise<Resource[]> {
    return (await this.api.get<{ resources: Resource[] | null }>(versionPath(apiVersion)))?.resources ?? [];
  }
}
