import { finding } from '../../../core/findings.js';
import { isLoopback, resolverFile } from '../../components/kubelet/config.js';
import { awaitsAdoption } from '../../hosts/survey.js';
import { eachHost } from '../live.js';

export const bindAddressCheck = eachHost('bind-addresses', ({ name, addresses, survey }) =>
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

export const resolverCheck = eachHost('resolvers', (host, { cluster, withKubernetes }) => {
  const { name, survey } = host;
  const usesHostFile =
    withKubernetes && host.isNode && !awaitsAdoption(host) && resolverFile(host) === '/etc/resolv.conf';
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
