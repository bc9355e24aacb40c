import { etcdClientUrl, etcdPeerUrl, hostPort, httpsUrl, localEtcd } from '../../spec/addresses/endpoints.js';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { passedText } from '../../spec/declare.js';
import { etcdEnvironmentVariables } from '../../spec/features/node.js';
import { ETCD_CLIENT_PORT, ETCD_PEER_PORT, etcdAuthorityPaths, etcdLeafPaths } from '../../spec/layout.js';
import type { HostSpec } from '../../spec/spec.js';
import { etcdForm } from './adopted.js';
import { changedSettings, type Environment, type InitialCluster } from './environment.js';
import { settingsForRelease } from './release-settings.js';

export function etcdImage({ settings }: HostSpec): { repository: string; tag: string } {
  return { repository: settings.etcd_image_repo, tag: settings.etcd_image_tag ?? `v${settings.etcd_version}` };
}

/** A member keeps the name that it has, so that nothing depends on a host's position in the inventory. */
export function memberName(host: PlannedHost, installedName: string | undefined): string {
  // kubeadm finds a host's member by the name of its Node.
  return installedName ?? (host.kubeadmCertDir ? host.nodeName : (host.settings.etcd_member_name ?? host.name));
}

export function initialMembers(members: readonly { readonly name: string; readonly peerUrl: string }[]): string {
  return members.map(({ name, peerUrl }) => `${name}=${peerUrl}`).join(',');
}

export function initialClusterOf(installed: Environment | undefined): InitialCluster | undefined {
  const members = installed?.get('ETCD_INITIAL_CLUSTER');
  if (members === undefined) return undefined;
  return { members, state: installed?.get('ETCD_INITIAL_CLUSTER_STATE') === 'existing' ? 'existing' : 'new' };
}

/** Defaults that are worth having, but not worth a restart. */
function safeguards({ settings }: HostSpec): Environment {
  // etcd refuses to be told both ways.
  const isGated = settings.etcd_extra_vars.ETCD_FEATURE_GATES?.includes('InitialCorruptCheck');
  return new Map(isGated ? [] : [['ETCD_EXPERIMENTAL_INITIAL_CORRUPT_CHECK', 'true']]);
}

function environmentOver(base: Environment, host: PlannedHost, name: string, initial: InitialCluster): Environment {
  const wanted = etcdForm(host).environment(new Map([...base, ...ownEnvironment(host, name, initial)]));
  return settingsForRelease(wanted, host.settings.etcd_version);
}

/** The settings of `/etc/etcd.env`, or a pod's flags and image. */
export function etcdEnvironment(host: PlannedHost, name: string, initial: InitialCluster): Environment {
  return environmentOver(safeguards(host), host, name, initial);
}

/** The settings that a member has to restart for. */
export function outdatedSettings(host: PlannedHost, name: string, installed: Environment | undefined): string[] {
  const [lacking = [], all = []] = [new Map<string, string>(), safeguards(host)].map((base) =>
    changedSettings(installed, environmentOver(base, host, name, { members: '', state: 'new' })),
  );
  return all.filter((setting) => lacking.includes(setting));
}

export function ownEnvironment(host: PlannedHost, name: string, initial: InitialCluster): Environment {
  const { settings } = host;
  const bind = host.addresses.bind.value;
  const [member, peer, admin] = [
    etcdLeafPaths('member', host),
    etcdLeafPaths('peer', host),
    etcdLeafPaths('admin', host),
  ];
  const authority = etcdAuthorityPaths(host).certificate;
  const { repository, tag } = etcdImage(host);
  const localUrl = httpsUrl(localEtcd(host));
  const { metricsPort } = etcdForm(host);
  const metricsUrls = (port: number): string =>
    [bind, '127.0.0.1'].map((address) => `http://${hostPort({ address, port })}`).join(',');
  return new Map(
    Object.entries({
      ETCD_NAME: name,
      ETCD_DATA_DIR: settings.etcd_data_dir,
      ETCD_INITIAL_CLUSTER: initial.members,
      ETCD_INITIAL_CLUSTER_STATE: initial.state,
      ETCD_INITIAL_CLUSTER_TOKEN: 'k8s_etcd',
      ETCD_INITIAL_ADVERTISE_PEER_URLS: etcdPeerUrl(host),
      ETCD_ADVERTISE_CLIENT_URLS: etcdClientUrl(host),
      ETCD_LISTEN_PEER_URLS: httpsUrl({ address: bind, port: ETCD_PEER_PORT }),
      ETCD_LISTEN_CLIENT_URLS: [...new Set([httpsUrl({ address: bind, port: ETCD_CLIENT_PORT }), localUrl])].join(','),
      ...(metricsPort ? { ETCD_LISTEN_METRICS_URLS: metricsUrls(metricsPort) } : {}),
      ETCD_TRUSTED_CA_FILE: authority,
      ETCD_CERT_FILE: member.certificate,
      ETCD_KEY_FILE: member.key,
      ETCD_CLIENT_CERT_AUTH: 'true',
      ETCD_PEER_TRUSTED_CA_FILE: authority,
      ETCD_PEER_CERT_FILE: peer.certificate,
      ETCD_PEER_KEY_FILE: peer.key,
      ETCD_PEER_CLIENT_CERT_AUTH: 'true',
      ETCD_ELECTION_TIMEOUT: String(settings.etcd_election_timeout),
      ETCD_HEARTBEAT_INTERVAL: String(settings.etcd_heartbeat_interval),
      ETCD_AUTO_COMPACTION_RETENTION: '8',
      ETCD_QUOTA_BACKEND_BYTES: String(settings.etcd_quota_backend_bytes),
      ETCD_LOGGER: 'zap',
      ...(host.kubeadmCertDir
        ? { image: `${repository}:${tag}` }
        : {
            ETCDCTL_ENDPOINTS: localUrl,
            ETCDCTL_CACERT: authority,
            ETCDCTL_CERT: admin.certificate,
            ETCDCTL_KEY: admin.key,
          }),
      ...passedText(etcdEnvironmentVariables, settings),
      ...settings.etcd_extra_vars,
    }),
  );
}
