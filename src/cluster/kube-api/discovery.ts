import { versionPath } from '../../modules/kubernetes/api/version-path.js';
import type { Kind, KubeObject } from '../spec/objects/types.js';
import { unlessStatus, type KubeClient } from './client.js';

const UNAVAILABLE = 503;

interface Resource {
  /** The plural, or `plural/subresource`. */
  name: string;
  kind: string;
  namespaced: boolean;
}

export interface Definition extends KubeObject {
  spec: { group: string; scope: string; names: { kind: string }; versions: { name: string; served: boolean }[] };
}

export function isDefinition(object: KubeObject): object is Definition {
  return object.kind === 'CustomResourceDefinition' && object.apiVersion.startsWith('apiextensions.k8s.io/');
}

/** A user's definition may lack any part; the API server says so when it is applied. */
function kindsOf({ spec }: Definition): Kind[] {
  const served = [spec?.versions].flat().filter((version) => version?.served);
  return served.map(({ name }) => ({ apiVersion: `${spec.group}/${name}`, kind: spec.names?.kind }));
}

export function defines(definition: Definition, { apiVersion, kind }: Kind): boolean {
  return kindsOf(definition).some((each) => each.kind === kind && each.apiVersion === apiVersion);
}

const apisOf = ({ apiVersion, kind }: Kind): string[] => [apiVersion, `${apiVersion}/${kind}`];

/** `GROUP/VERSION` and `GROUP/VERSION/KIND`, as Helm names them, of the definitions among the objects. */
export function definedApis(objects: readonly KubeObject[]): string[] {
  return objects.filter(isDefinition).flatMap(kindsOf).flatMap(apisOf);
}

/** The same of all that the server has. An aggregated API that is down is named without its kinds. */
export async function servedApis(api: KubeClient): Promise<string[]> {
  const { groups } = await api.send<{ groups: { versions: { groupVersion: string }[] }[] }>('GET', '/apis');
  const versions = ['v1', ...groups.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))];
  const kinds = versions.map(async (apiVersion) => {
    const resources = await resourcesOf(api, apiVersion).catch(unlessStatus(UNAVAILABLE));
    return (resources ?? []).flatMap(({ kind }) => apisOf({ apiVersion, kind }));
  });
  return [...versions, ...(await Promise.all(kinds)).flat()];
}

async function resourcesOf(api: KubeClient, apiVersion: string): Promise<Resource[]> {
  const list = await api.get<{ resources: Resource[] | null }>(versionPath(apiVersion));
  return list?.resources?.filter(({ name }) => !name.includes('/')) ?? [];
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
  async collectionOf(kind: Kind, namespace?: string): Promise<string | undefined> {
    const resource = await this.resourceOf(kind);
    const scope = resource?.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
    return resource && `${versionPath(kind.apiVersion)}${scope}/${resource.name}`;
  }

  /** Undefined if the kind is not served. */
  async isNamespaced(kind: Kind): Promise<boolean | undefined> {
    return (await this.resourceOf(kind))?.namespaced;
  }

  /** The cluster's copy of an object, if it has one. */
  async read<T = KubeObject>(object: KubeObject): Promise<T | undefined> {
    const path = await this.pathOf(object);
    return path === undefined ? undefined : this.api.get<T>(path);
  }

  /** For a kind that may have been defined since. */
  forget({ apiVersion }: Kind): void {
    this.resources.delete(apiVersion);
  }

  private async resourceOf({ apiVersion, kind }: Kind): Promise<Resource | undefined> {
    if (!this.resources.has(apiVersion)) this.resources.set(apiVersion, resourcesOf(this.api, apiVersion));
    return (await this.resources.get(apiVersion)!).find((entry) => entry.kind === kind);
  }
}
