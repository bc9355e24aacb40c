// `status` in Prometheus' text format. Names and labels are never changed, as users' alerts hold them.
import { groupBy } from '../../core/group-by.js';
import type { MemberStatus } from '../../core/public-results.js';
import type { StatusOutcome } from '../../operations/status.js';

type Labels = Readonly<Record<string, string | null>>;
/** What is not known has the value null, and gives no sample. */
type Sample = readonly [labels: Labels, value: number | boolean | null];

function labelText(labels: Labels): string {
  const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).flatMap(([name, value]) => (value ? `${name}="${escaped(value)}"` : []));
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}

function secondsOf(time: string | Date): number {
  return Math.floor(new Date(time).getTime() / 1000);
}

export function formatMetrics(status: StatusOutcome, clusterName: string | undefined, now: Date): string {
  const gauge = (name: string, help: string, samples: readonly Sample[]): string[] => {
    // A series that is there twice makes the collector drop the file.
    const series = new Map(
      samples.map(([labels, value]) => [labelText({ cluster_name: clusterName ?? null, ...labels }), value]),
    );
    const lines = [...series].flatMap(([labels, value]) =>
      value === null ? [] : `tsprov_${name}${labels} ${Number(value)}`,
    );
    return lines.length > 0 ? [`# HELP tsprov_${name} ${help}`, `# TYPE tsprov_${name} gauge`, ...lines] : [];
  };
  const ofMembers = (value: (member: MemberStatus) => Sample[1]): Sample[] =>
    status.members.map((member) => [{ member: member.name || member.id, host: member.host }, value(member)]);
  const findings = groupBy(status.findings, ({ code, severity }) => `${code} ${severity}`).values();
  const lines = [
    gauge('status_ok', 'Whether status found no error.', [[{}, status.ok]]),
    gauge('status_timestamp_seconds', 'When status looked.', [[{}, secondsOf(now)]]),
    gauge(
      'findings',
      'How many findings status has of a code.',
      Array.from(findings, (alike) => [{ code: alike[0]!.code, severity: alike[0]!.severity }, alike.length]),
    ),
    gauge(
      'etcd_member_healthy',
      'Whether the member was seen to serve a quorum read.',
      ofMembers(({ state }) => state === 'healthy'),
    ),
    gauge(
      'etcd_member_leader',
      'Whether the member was seen to lead.',
      ofMembers(({ isLeader }) => isLeader),
    ),
    gauge(
      'etcd_database_bytes',
      "The size of the member's database.",
      ofMembers(({ databaseBytes }) => databaseBytes),
    ),
    gauge(
      'etcd_quota_bytes',
      'The size at which the member refuses writes.',
      ofMembers(({ quotaBytes }) => quotaBytes),
    ),
    gauge(
      'etcd_last_snapshot_timestamp_seconds',
      'When the newest snapshot on the host was saved.',
      status.snapshots.map(({ host, savedAt }) => [{ host }, secondsOf(savedAt)]),
    ),
    gauge(
      'node_ready',
      'Whether the node was seen to be Ready.',
      status.nodes.map(({ name, host, state }) => [{ node: name, host }, state === 'ready']),
    ),
    gauge(
      'reboot_wanted',
      'The host wants a reboot.',
      status.reboots.map(({ host }) => [{ host }, 1]),
    ),
    gauge(
      'certificate_expiry_timestamp_seconds',
      'When the certificate ends.',
      status.certificates.map(({ host, path, authority, notAfter }) => [
        { host, path, authority },
        secondsOf(notAfter),
      ]),
    ),
    gauge(
      'version_info',
      'A version that the cluster runs.',
      status.versions.map(({ variable, version }) => [{ variable, version }, 1]),
    ),
  ];
  return `${lines.flat().join('\n')}\n`;
}
