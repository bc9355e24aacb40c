// Where an image is asked for, in the order in which the nodes' containerd would.
import type { RegistryMirrors } from '../../spec/registry-mirrors.js';
import type { HostSettings } from '../../spec/variables.js';
import type { ImageReference } from './reference.js';

export type RegistrySettings = Pick<HostSettings, 'containerd_registry_auth' | 'containerd_registries_mirrors'>;

export interface Endpoint {
  /** The root of the registry's API, such as `https://quay.io/v2`. */
  readonly url: string;
  /** The registry that a mirror stands in for. */
  readonly mirrorOf?: string | undefined;
  /** `user:password` in base64. */
  readonly login?: string | undefined;
  readonly headers?: Readonly<Record<string, string>>;
  readonly skipVerify?: boolean;
}

const DOCKER_HUB = /^(index\.)?docker\.io$/;
const LOOPBACK = /^(localhost|127(\.\d+){3})(:\d+)?$/;

function apiRoot(address: string, isWholePath = false): string {
  const [, scheme = 'https://', host = '', path = ''] = /^(\w+:\/\/)?([^/]*)(.*?)\/*$/s.exec(address) ?? [];
  const root = `${scheme}${host.replace(DOCKER_HUB, 'registry-1.docker.io')}${path}`;
  return isWholePath || path.endsWith('/v2') ? root : `${root}/v2`;
}

const hostOf = (url: string): string | undefined => url.split('/')[2];

function loginFor(url: string, { containerd_registry_auth: logins }: RegistrySettings): string | undefined {
  const login = logins.find(({ registry }) => hostOf(apiRoot(registry)) === hostOf(url));
  if (login?.username === undefined) return login?.auth;
  return Buffer.from(`${login.username}:${login.password ?? ''}`).toString('base64');
}

export function endpointsOf({ registry, isDigest }: ImageReference, settings: RegistrySettings): Endpoint[] {
  const entryFor = (name: string): RegistryMirrors | undefined =>
    settings.containerd_registries_mirrors.find(({ prefix }) => prefix === name);
  const { server, mirrors = [] } = entryFor(registry) ?? entryFor('_default') ?? {};
  const needed = isDigest ? ['pull'] : ['pull', 'resolve'];
  const ofMirrors = mirrors
    .filter(({ capabilities }) => needed.every((capability) => capabilities.includes(capability)))
    .map(({ host, more, header, skipVerify }): Endpoint => {
      const headers = Object.entries(header).map(([name, value]) => [
        name.toLowerCase(),
        ([value].flat() as string[]).join(', '),
      ]);
      const url = apiRoot(host, more.override_path === true);
      return { url, mirrorOf: registry, skipVerify, headers: Object.fromEntries(headers) as Record<string, string> };
    });
  const own = server ? [server] : LOOPBACK.test(registry) ? [registry, `http://${registry}`] : [registry];
  return [...ofMirrors, ...own.map((address) => ({ url: apiRoot(address) }))].map((endpoint) => ({
    ...endpoint,
    login: loginFor(endpoint.url, settings),
  }));
}
