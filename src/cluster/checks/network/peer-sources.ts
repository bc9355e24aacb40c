// etcd takes a peer only if the address that it comes from is in its certificate, or belongs to a name there.
import { isIP } from 'node:net';
import { finding, type Finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { readAnswer } from '../../../transport/probe.js';
import { hintFrom } from '../../../transport/question.js';
import { readCallers } from '../../components/etcd/liveness.js';
import { lookUp } from '../../hosts/addresses/lookup.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { etcdCertificateNames } from '../../spec/addresses/endpoints.js';
import { listNames } from '../../spec/spec.js';
import { seenSource, type Attempt } from './prove.js';
import { groupBy } from '../../../core/group-by.js';

interface SurveyOutcome {
  readonly from: ClusterHost;
  readonly to: ClusterHost;
  readonly source: string;
}

async function isAccepted({ from, to, source }: SurveyOutcome): Promise<boolean> {
  const subjects = etcdCertificateNames(from);
  const skips = Object.entries(to.settings.etcd_extra_vars).some(
    ([name, value]) => name.endsWith('_SAN_VERIFICATION') && /^(true|1)$/i.test(value),
  );
  if (skips || subjects.includes(source)) return true;
  const names = subjects.filter((subject) => !isIP(subject));
  const [forward, reverse] = await Promise.all([
    lookUp(to.remote, 'ahosts', names),
    lookUp(to.remote, 'hosts', [source]),
  ]);
  const isListed = (name: string): boolean => names.includes(name) || names.includes(name.replace(/^[^.]+/, '*'));
  return [...forward.values()].flat().includes(source) || (reverse.get(source) ?? []).some(isListed);
}

/** A running member tells no caller its address, but its log has those that it turns away. */
async function refusedByRunningMember(to: ClusterHost, peers: readonly ClusterHost[]): Promise<SurveyOutcome[]> {
  const search = sh`journalctl -u etcd -o cat --reverse -n 200 --since -10s | grep 'does not match any of DNSNames'`;
  const [sources, log] = await Promise.all([readCallers(to), readAnswer(to.remote, hintFrom("etcd's log", search))]);
  // etcd 3.4 and later quote the address and then the certificate's names, of which one is the member's.
  const refusals = Array.from(log.matchAll(/tls: \\?"([\da-f.:]+)\\?" does not match any of DNSNames \[(.*?)\]/g));
  return peers
    .filter((from) => !etcdCertificateNames(from).some((name) => sources.has(name)))
    .flatMap((from) => {
      const isOwn = (names: string): boolean => names.split(/[\\" ]+/).includes(from.name.toLowerCase());
      const source = refusals.find(([, , names]) => isOwn(names!))?.[1];
      return source ? { from, to, source } : [];
    });
}

export async function peerSourceFindings(attempts: readonly Attempt[]): Promise<Finding[]> {
  const pairs = attempts.filter(({ service, from, to }) => service === 'etcd-peer' && from !== to);
  const running = groupBy(
    pairs.filter(({ server }) => server === 'program'),
    ({ to }) => to!,
  );
  const logged = Array.from(running, ([to, group]) =>
    refusedByRunningMember(
      to,
      group.map(({ from }) => from),
    ),
  );
  const told = pairs.flatMap((attempt): SurveyOutcome[] => {
    const source = seenSource(attempt);
    return source && isIP(source) ? [{ from: attempt.from, to: attempt.to!, source }] : [];
  });
  const surveys = [...told, ...(await Promise.all(logged)).flat()];
  const accepted = await Promise.all(surveys.map(isAccepted));
  const refused = surveys.filter((_, index) => !accepted[index]);
  return Array.from(
    groupBy(refused, ({ from }) => from),
    ([host, group]) => {
      const sources = [...new Set(group.map(({ source }) => source))];
      return finding({
        code: 'peer-source-rewritten',
        hosts: [host.name],
        message: `${host.name} arrives at ${listNames(group.map(({ to }) => to.name))} as ${listNames(sources)}, which is not in its certificate, so etcd refuses it`,
        evidence: group.map(({ to, source }) => `${to.name} sees ${source} in place of ${host.addresses.bind.value}`),
        fix: `Exempt traffic between the members from NAT, or set etcd_cert_alt_ips: ${JSON.stringify(sources)} for ${host.name}.`,
        source: host.source('etcd_cert_alt_ips'),
      });
    },
  );
}
