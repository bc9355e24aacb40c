// A proxy that is meant for downloads must not get the cluster's own connections.
import { finding, type Finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { outputOf, searchFor, type Question } from '../../../transport/question.js';
import { parseIpAddress, parseIpNetwork } from '../../../values/ip.js';
import { proxyEnvironment } from '../../spec/addresses/http-proxy.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { systemctl } from '../../hosts/systemd.js';
import { controlPlaneEndpoint, kubeletApiEndpoint, type Endpoint } from '../../spec/addresses/endpoints.js';
import { ETCD_PEER_PORT } from '../../spec/layout.js';
import { listNames } from '../../spec/spec.js';
import { eachHost } from '../live.js';

type Environment = Readonly<Record<string, string>>;

/** Whether a Go program with this environment sends an https connection to its proxy. */
export function isProxied(environment: Environment, { address, port }: Endpoint): boolean {
  if (!(environment.HTTPS_PROXY || environment.https_proxy)) return false;
  const name = address.toLowerCase();
  if (name === 'localhost' || name === '::1' || /^127\.[\d.]+$/.test(name)) return false;
  const ip = parseIpAddress(name);
  const bypass = (environment.NO_PROXY || environment.no_proxy || '').toLowerCase().split(',');
  return !bypass.some((text) => {
    const entry = text.trim();
    const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry) ?? [];
    const pattern = bracketed ?? plain ?? entry;
    if (entry === '*') return true;
    if (entry === '' || (onlyPort !== undefined && Number(onlyPort) !== port)) return false;
    if (ip) return parseIpNetwork(pattern)?.contains(ip) === true;
    return /^\*?\./.test(pattern) ? name.endsWith(pattern.replace('*', '')) : `.${name}`.endsWith(`.${pattern}`);
  });
}

/** The proxy variables in unit files, environment files or the output of `env`. The last of a name counts. */
export function parseProxyVariables(text: string): Environment {
  const uncommented = text.replace(/^\s*[#;].*/gm, '');
  const found = uncommented.matchAll(/\b(https_proxy|no_proxy)=["']?((?:[^\s"',]|, ?(?!\w+=))*)/gi);
  return Object.fromEntries(Array.from(found, ([, name, value]) => [name!, value!]));
}

/** Works before the unit exists, which `systemctl show` does not. */
function unitEnvironment(unit: string): Question {
  const command = sh`set -- /etc/systemd/system/service.d/*.conf /etc/systemd/system/${unit}.service.d/*.conf
    grep -h '^Environment=' "$@"; cat /dev/null $(sed -n 's/^EnvironmentFile=-\\{0,1\\}//p' "$@")`;
  return searchFor(`the drop-ins of ${unit}.service`, command);
}

interface Client {
  readonly who: string;
  readonly environment: Environment;
  readonly endpoints: readonly Endpoint[];
  /** Where its proxy is set. */
  readonly place: string;
  /** The cluster itself makes these connections. */
  readonly isVital: boolean;
  readonly source?: string | null;
}

async function clientsOn(cluster: Cluster, host: ClusterHost, withKubernetes: boolean): Promise<Client[]> {
  const found = await readSections(host.remote, {
    manager: outputOf("systemd's environment", systemctl(sh`show-environment`)),
    etcd: unitEnvironment('etcd'),
    kubelet: unitEnvironment('kubelet'),
    login: searchFor('the login environment', sh`cat /etc/environment; env | grep -ai _proxy=`),
  });
  const service = (unit: 'etcd' | 'kubelet', endpoints: readonly Endpoint[], own: Environment = {}): Client => {
    const sets = (text: string): boolean => /https_proxy/i.test(text);
    const isOwn = sets(Object.keys(own).join());
    const dropIns = sets(found[unit]) ? `the drop-ins of ${unit}.service` : "systemd's DefaultEnvironment";
    const environment = { ...parseProxyVariables(`${found.manager}\n${found[unit]}`), ...own };
    const source = isOwn ? host.source('etcd_extra_vars') : null;
    return { who: unit, environment, endpoints, place: isOwn ? 'etcd_extra_vars' : dropIns, isVital: true, source };
  };
  const peers = cluster.etcdHosts
    .filter((peer) => peer !== host)
    .map(({ addresses }) => ({ address: addresses.etcd.value, port: ETCD_PEER_PORT }));
  const etcd = host.isEtcd ? [service('etcd', peers, host.settings.etcd_extra_vars)] : [];
  if (cluster.controlPlanes.length === 0) return etcd;
  const byHand = { endpoints: [controlPlaneEndpoint(cluster)], isVital: false };
  const login = { ...byHand, who: 'kubectl or kubeadm, run by hand,', place: 'the login environment' };
  const downloads = { ...byHand, who: "a program with the inventory's proxy", place: 'the inventory' };
  return [
    ...etcd,
    ...(host.isNode && withKubernetes ? [service('kubelet', [kubeletApiEndpoint(cluster, host)])] : []),
    ...(host.isNode ? [{ ...login, environment: parseProxyVariables(found.login) }] : []),
    ...(host.isControlPlane
      ? [{ ...downloads, environment: proxyEnvironment(cluster, host), source: host.source('no_proxy') }]
      : []),
  ];
}

export const proxyCheck = eachHost('proxies', async (host, { cluster, withKubernetes }) =>
  (await clientsOn(cluster, host, withKubernetes)).flatMap(
    ({ who, environment, endpoints, place, ...client }): Finding[] => {
      const caught = endpoints.filter((endpoint) => isProxied(environment, endpoint)).map(({ address }) => address);
      if (caught.length === 0) return [];
      // The proxy's own URL may hold a password, and is not shown.
      return [
        finding({
          code: 'proxy-intercepts-cluster',
          severity: client.isVital ? 'error' : 'warning',
          hosts: [host.name],
          message: `${who} on ${host.name} would dial ${listNames(caught)} through the proxy that is set in ${place}`,
          evidence: [`no_proxy is ${environment.NO_PROXY || environment.no_proxy || 'not set'}`],
          fix: `Add ${caught.join(',')} to no_proxy and NO_PROXY in ${place}.`,
          source: client.source ?? null,
        }),
      ];
    },
  ),
);
