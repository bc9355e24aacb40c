import { finding, type Finding } from '../../../core/findings.js';
import { API_PROXIES } from '../../components/api-proxy/files.js';
import { KUBELET_HEALTH_PORT } from '../../components/kubelet/config.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import type { Listener } from '../../hosts/listeners.js';
import { isLookedAfter } from '../../hosts/survey.js';
import { hostPort, usesLocalProxy } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT, ETCD_PEER_PORT, ETCD_UNIT, KUBELET_PORT } from '../../spec/layout.js';
import { subjectNamed } from '../../spec/subjects.js';
import { eachHost, type LiveSubject } from '../live.js';

const LOOPBACK = '127.0.0.1';
const EVERYWHERE = '*';
/** The kernel keeps no more of a program's name. */
const NAME_LENGTH = 15;

/** A service of the cluster with a port that it will listen on. */
interface Claim {
  readonly program: string;
  readonly port: number;
  readonly addresses: readonly string[];
  readonly isInstalled: boolean;
  /** Set where the program must run as this unit to be ours. */
  readonly unit?: string | undefined;
}

function etcdClaims({ settings, addresses, survey: { installed } }: ClusterHost): Claim[] {
  const bind = addresses.bind.value;
  const etcd = {
    program: 'etcd',
    // Other tools run etcd in a container or a static pod.
    isInstalled: installed.etcd || (installed.apiServer && !installed.byTsprov),
    unit: installed.byTsprov && !installed.etcdPod ? ETCD_UNIT : undefined,
  };
  return [
    { ...etcd, port: ETCD_CLIENT_PORT, addresses: [bind, LOOPBACK] },
    { ...etcd, port: ETCD_PEER_PORT, addresses: [bind] },
    ...(settings.etcd_metrics_port ? [{ ...etcd, port: settings.etcd_metrics_port, addresses: [bind, LOOPBACK] }] : []),
  ];
}

function nodeClaims(host: ClusterHost, { cluster }: LiveSubject): Claim[] {
  const { settings } = cluster;
  const { kubelet: isInstalled, byTsprov } = host.survey.installed;
  const claim = (program: string, port: number, address: string): Claim => ({
    program,
    port,
    addresses: [address],
    isInstalled,
  });
  const kubelet = [claim('kubelet', KUBELET_PORT, EVERYWHERE), claim('kubelet', KUBELET_HEALTH_PORT, LOOPBACK)];
  if (!host.isControlPlane) {
    // It may be the other of the two programs, which is about to be replaced.
    const running = host.survey.resources.listeners.find(
      ({ port, owner }) =>
        port === settings.kube_apiserver_port && isInstalled && owner && owner.program in API_PROXIES,
    )?.owner;
    const hasOurProxy = usesLocalProxy(cluster) && (byTsprov || !isInstalled) && !host.survey.installed.apiServer;
    return hasOurProxy
      ? [
          ...kubelet,
          claim(running?.program ?? settings.loadbalancer_apiserver_type, settings.kube_apiserver_port, LOOPBACK),
        ]
      : kubelet;
  }
  const flags = { ...settings.kube_kubeadm_apiserver_extra_args, ...host.settings.kube_kubeadm_apiserver_extra_args };
  const apiAddress = flags['bind-address']?.replace(/^(0\.0\.0\.0|::)$/, EVERYWHERE);
  // A worker that joins the control plane gives up its proxy.
  const isPromoted = isInstalled && isLookedAfter(host) && host.survey.installed.apiProxy;
  return [
    ...kubelet,
    ...(isPromoted ? [] : [claim('kube-apiserver', settings.kube_apiserver_port, apiAddress ?? EVERYWHERE)]),
    claim('kube-controller-manager', 10257, LOOPBACK),
    claim('kube-scheduler', 10259, LOOPBACK),
  ];
}

function isInTheWay({ address }: Listener, wanted: string): boolean {
  const wildcard = wanted.includes(':') ? '::' : '0.0.0.0';
  return wanted === EVERYWHERE || [EVERYWHERE, wildcard, wanted].includes(address);
}

/** A listener whose owner cannot be seen is given the benefit of the doubt. */
function isOurs({ owner }: Listener, { program, unit, isInstalled }: Claim): boolean {
  if (!isInstalled || !owner) return isInstalled;
  return owner.program === program.slice(0, NAME_LENGTH) && (unit === undefined || owner.unit === unit);
}

function portInUse(hostName: string, { program, port }: Claim, { address, owner }: Listener): Finding {
  const holder = owner
    ? `${owner.program} (process ${owner.pid}${owner.unit ? `, ${owner.unit}` : ''})`
    : 'another program';
  // A program that was started from a login counts as part of sshd's unit.
  const ownUnit = owner?.unit && !/^sshd?[.@]|^user@/.test(owner.unit) ? owner.unit : undefined;
  const how = ownUnit ? `systemctl disable --now ${ownUnit}` : `ss -ltnp 'sport = :${port}' shows it`;
  return finding({
    code: 'port-in-use',
    subject: subjectNamed(program),
    hosts: [hostName],
    message: `${holder} on ${hostName} listens on ${hostPort({ address, port })}, which ${program} needs`,
    fix: `Move that program to another port, or stop it for good: ${how}.`,
  });
}

export const portCheck = eachHost('ports', (host, subject) => {
  const claims = [
    ...(host.isEtcd ? etcdClaims(host) : []),
    ...(host.isNode && subject.withKubernetes ? nodeClaims(host, subject) : []),
  ];
  return claims.flatMap((claim) => {
    const listeners = host.survey.resources.listeners.filter(({ port }) => port === claim.port);
    if (listeners.some((listener) => isOurs(listener, claim))) return [];
    const rival = listeners.find((listener) => claim.addresses.some((address) => isInTheWay(listener, address)));
    return rival ? [portInUse(host.name, claim, rival)] : [];
  });
});
