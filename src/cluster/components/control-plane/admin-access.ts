import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import type { Cluster } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { ANCHOR_ANYWHERE } from '../../hosts/tls.js';
import { kubeconfigText, parseKubeconfig, type KubeconfigTarget } from '../../kube-api/kubeconfig.js';
import {
  apiBalancer,
  apiServerAccess,
  apiServerCertificateNames,
  localApiServer,
  type Endpoint,
} from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import { KUBE_DIR } from '../../spec/layout.js';
import { namesOf } from '../../spec/spec.js';
import { ADMIN_USER } from './trust.js';

const PROBE_TIMEOUT_MS = 2000;
/** In every API server's certificate. */
const SERVER_NAME = 'kubernetes';

export interface AdminAccess {
  readonly kubeconfig: string;
  /** What it is made of, other than the credentials. */
  readonly target: KubeconfigTarget;
  readonly authority: string;
  /** When its certificate ends. */
  readonly expires: Date;
  /** Set when no address answers the controller: the command that makes the kubeconfig work. */
  readonly tunnelCommand: string | undefined;
}

/** The admin's kubeconfig, pointed at the first of balancer, access and SSH address that answers the controller. */
export async function adminAccess(cluster: Cluster): Promise<AdminAccess> {
  const { authority, certificate, key } = await readAdminKubeconfig(cluster);
  const server = statedEndpoint(cluster) ?? (await firstAnswering(cluster, authority));
  const { address, port } = server ?? localApiServer(cluster);
  const tlsServerName = apiServerCertificateNames(cluster).includes(address) ? undefined : SERVER_NAME;
  const target = {
    clusterName: cluster.settings.cluster_name,
    user: ADMIN_USER,
    server: { address, port },
    tlsServerName,
  };
  return {
    kubeconfig: kubeconfigText(target, authority, { certificate, key }),
    target,
    authority,
    expires: new Date(new X509Certificate(certificate).validTo),
    tunnelCommand: server ? undefined : `ssh -N -L ${port}:127.0.0.1:${port} ${cluster.controlPlanes[0]!.ssh.address}`,
  };
}

async function readAdminKubeconfig({
  controlPlanes,
}: Cluster): Promise<Record<'authority' | 'certificate' | 'key', string>> {
  const path = `${KUBE_DIR}/admin.conf`;
  for (const { remote } of controlPlanes) {
    const { authority, certificate, key } = parseKubeconfig((await readFiles(remote, [path])).get(path));
    if (authority && certificate && key) return { authority, certificate, key };
  }
  const message = `no control-plane host has ${path}`;
  throw new FindingsError([
    finding({
      code: 'pki-files-missing',
      subject: 'kubernetes',
      hosts: namesOf(controlPlanes),
      message,
      fix: 'Run apply.',
    }),
  ]);
}

function statedEndpoint({ settings }: Cluster): Endpoint | undefined {
  const [, address, port] = /^\[?(.+?)\]?:(\d+)$/.exec(settings.tsprov_admin_address ?? '') ?? [];
  return address === undefined ? undefined : { address, port: Number(port) };
}

/** The ways to the API, the best first. */
export function endpointTiers(cluster: PlannedCluster): Endpoint[][] {
  const { settings, controlPlanes } = cluster;
  const access = controlPlanes.map((host) => apiServerAccess(cluster, host));
  const logins = controlPlanes.map(({ ssh }) => ({ address: ssh.address, port: settings.kube_apiserver_port }));
  const direct = settings.kubeconfig_localhost_ansible_host ? [logins, access] : [access, logins];
  return [[apiBalancer(cluster) ?? []].flat(), ...direct];
}

async function firstAnswering(cluster: Cluster, authority: string): Promise<Endpoint | undefined> {
  for (const endpoints of endpointTiers(cluster)) {
    const answers = await Promise.all(endpoints.map((endpoint) => isThisCluster(endpoint, authority)));
    if (answers.includes(true)) return endpoints[answers.indexOf(true)];
  }
  return undefined;
}

/** A private address may belong to another machine where the controller is, so the certificate decides. */
async function isThisCluster({ address, port }: Endpoint, authority: string): Promise<boolean> {
  const socket = connect({ ...ANCHOR_ANYWHERE, host: address, port, ca: authority, servername: SERVER_NAME });
  return once(socket, 'secureConnect', { signal: timeoutSignal(PROBE_TIMEOUT_MS) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
