// What must hold on the hosts before the first write.
import { finding } from '../../core/findings.js';
import { missingCommands } from '../hosts/needs.js';
import { isLoopback, resolverFile } from '../kubernetes/kubelet-config.js';
import { podNetworkObjects } from '../kubernetes/network/pod-network.js';
import { architectureOf, programsOf } from '../supplies.js';
import { allFinished } from '../wait.js';
import { eachHost, type LiveCheck } from './live.js';

const system = eachHost('system', (host, { withKubernetes }) => {
  const { name, survey } = host;
  const uninstallable = withKubernetes && host.isNode && !survey.packageManager ? missingCommands(host) : [];
  const lacking = [
    ...(survey.hasSystemd ? [] : ['a running systemd']),
    ...(architectureOf(survey.machine) ? [] : [`an amd64 or arm64 processor (it is ${survey.machine})`]),
    ...['bash', 'ip'].filter((command) => !survey.commands.has(command)),
    ...uninstallable,
  ];
  if (lacking.length === 0) return [];
  const fix = 'Install what is missing, or use another host.';
  return [
    finding({
      code: 'host-unsupported',
      hosts: [name],
      message: `${name} lacks ${lacking.join(', ')}`,
      fix,
      source: host.source(),
    }),
  ];
});

const bindAddresses = eachHost('bind-addresses', ({ name, addresses, survey }) =>
  addresses.binds
    .filter(({ value }) => survey.commands.has('ip') && !survey.addresses.some(({ address }) => address === value))
    .map(({ value, origin, source }) => {
      const candidates = survey.addresses.filter(({ isCandidate }) => isCandidate);
      return finding({
        code: 'ip-not-on-host',
        hosts: [name],
        message: `${origin} of ${name} is ${value}, but the host has ${candidates.map(({ address }) => address).join(', ') || 'no usable address'}`,
        evidence: candidates.map(({ address, prefix, device }) => `${address}/${prefix} on ${device}`),
        fix: `Set ${origin} to an address of the host. A public address that is forwarded to it belongs in access_${origin}.`,
        source,
      });
    }),
);

const resolvers = eachHost('resolvers', (host, { cluster, withKubernetes }) => {
  const { name, survey } = host;
  const usesHostFile = withKubernetes && host.isNode && resolverFile(host) === '/etc/resolv.conf';
  const isUsable = survey.nameservers.length > 0 && !survey.nameservers.some(isLoopback);
  if (!usesHostFile || isUsable || cluster.settings.upstream_dns_servers.length > 0) return [];
  return [
    finding({
      code: 'resolver-unusable',
      hosts: [name],
      message: `CoreDNS could not run on ${name}: /etc/resolv.conf names ${survey.nameservers.join(', ') || 'no server'}`,
      fix: 'Set upstream_dns_servers, or kube_resolv_conf to a file that names a resolver which is not on loopback.',
    }),
  ];
});

const ownership = eachHost('ownership', ({ name, survey: { installed } }) => {
  if (installed.byTsprov || !(installed.etcd || installed.kubelet)) return [];
  return [
    finding({
      code: 'cluster-not-ours',
      hosts: [name],
      message: `${name} has ${installed.kubelet ? 'a kubelet' : 'an etcd'} that another tool set up; apply would rewrite and restart it`,
      fix: 'Use fresh hosts, or reset these with the tool that built them.',
    }),
  ];
});

const minorOf = (version: string): string => version.split('.', 2).join('.');

const versions = eachHost('versions', (host, { supplies, withKubernetes }) => {
  const { installed, machine } = host.survey;
  if (!architectureOf(machine)) return [];
  const pairs = [
    { artifact: 'etcd', variable: 'etcd_version', running: host.isEtcd && installed.etcd && installed.etcdVersion },
    {
      artifact: 'kubelet',
      variable: 'kube_version',
      running: withKubernetes && host.isNode && installed.kubelet && installed.kubeVersion,
    },
  ] as const;
  return pairs.flatMap(({ artifact, variable, running }) => {
    const wanted = running && supplies.artifact(artifact, host).version;
    if (!running || !wanted || minorOf(running) === minorOf(wanted)) return [];
    return finding({
      code: 'version-change-unsafe',
      hosts: [host.name],
      message: `${host.name} has ${artifact} ${running}, and tsprov cannot take it to ${wanted}`,
      fix: `Set ${variable} to a ${minorOf(running)} release.`,
      source: host.source(variable),
    });
  });
});

const artifacts: LiveCheck = {
  name: 'artifacts',
  async run({ cluster, supplies, withKubernetes }) {
    const hosts = cluster.hosts.filter(({ survey }) => architectureOf(survey.machine));
    const programs = hosts.flatMap((host) =>
      programsOf(host)
        .filter((name) => withKubernetes || name === 'etcd')
        .map(async (name) => supplies.missingPrograms(name, host)),
    );
    const forKubernetes = withKubernetes && hosts.includes(cluster.controlPlanes[0]!);
    const others = forKubernetes
      ? [podNetworkObjects(cluster, supplies), ...cluster.nodes.map((host) => supplies.imageArchives(host))]
      : [];
    await allFinished<unknown>([...programs, ...others]);
    return [];
  },
};

export const preflightChecks: readonly LiveCheck[] = [system, bindAddresses, resolvers, ownership, versions, artifacts];
