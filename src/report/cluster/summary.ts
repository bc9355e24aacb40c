import type { CertificateStatus, ClusterSummary, MemberStatus, NodeStatus } from '../../core/public-results.js';
import { oneLine, table, utcTime, type Paint } from '../style.js';

/** Beyond this, nodes that are alike share a row. */
const MOST_NODE_ROWS = 12;

function mebibytes(bytes: number): string {
  return (bytes / 2 ** 20).toFixed(bytes < 2 ** 24 ? 1 : 0);
}

function memberRow({
  host,
  name,
  id,
  state,
  isLeader,
  version,
  databaseBytes,
  quotaBytes,
  peerUrl,
}: MemberStatus): string[] {
  const quota = quotaBytes === null ? '' : ` of ${mebibytes(quotaBytes)}`;
  const label = host === name ? name : `${host ?? 'no host'} (${name || 'unstarted'})`;
  const database = databaseBytes === null ? '-' : `${mebibytes(databaseBytes)}${quota} MiB`;
  return [label, isLeader ? `${state}, leader` : state, version ?? '-', database, id ?? '-', peerUrl ?? '-'];
}

function nodeRows(nodes: readonly NodeStatus[]): string[][] {
  const rows = nodes.map(({ name, state, version, roles }) => [
    name,
    state,
    version ?? '-',
    roles.join(', ') || 'not in the inventory',
  ]);
  if (rows.length <= MOST_NODE_ROWS) return rows;
  const alike = new Map<string, { row: string[]; others: number }>();
  for (const row of rows) {
    const first = alike.get(row.slice(1).join());
    if (first) first.others += 1;
    else alike.set(row.slice(1).join(), { row, others: 0 });
  }
  return Array.from(alike.values(), ({ row: [name, ...rest], others }) => [
    others > 0 ? `${name} and ${others} more` : name!,
    ...rest,
  ]);
}

function ending(found: CertificateStatus | undefined): string {
  return found ? `${found.notAfter.slice(0, 10)} (${found.daysLeft < 0 ? 'expired' : `${found.daysLeft} days`})` : '-';
}

/** For each CA: its own end, and that of the leaf which ends first. */
function certificateRows(certificates: readonly CertificateStatus[]): string[][] {
  const soonest = [...certificates].sort((left, right) => left.daysLeft - right.daysLeft);
  return [...new Set(certificates.map(({ authority }) => authority))].map((label) => {
    const own = soonest.filter(({ authority }) => authority === label);
    const leaf = own.find(({ isAuthority }) => !isAuthority);
    return [
      label,
      ending(own.find(({ isAuthority }) => isAuthority)),
      ending(leaf),
      leaf ? `${leaf.host}:${leaf.path}` : '',
    ];
  });
}

function section(paint: Paint, width: number, heading: string[], rows: string[][]): string[] {
  const [title, ...lines] = table([heading, ...rows.map((row) => row.map(oneLine))]);
  if (rows.length === 0) return [];
  if ([title!, ...lines].every((line) => line.length <= width)) return ['', paint('bold', title!), ...lines];
  // Too wide for the terminal: each row becomes a list of its cells.
  return rows.flatMap(([name, ...cells]) => [
    '',
    paint('bold', `${heading[0]} ${oneLine(name!)}`),
    ...table(cells.map((cell, column) => [`  ${heading[column + 1]!.toLowerCase()}`, oneLine(cell)])),
  ]);
}

export function formatSummary(
  { members, nodes, certificates, versions, snapshots, reboots }: ClusterSummary,
  paint: Paint,
  width = Infinity,
): string[] {
  return [
    ...section(paint, width, ['ETCD', 'STATE', 'VERSION', 'DATABASE', 'ID', 'PEER URL'], members.map(memberRow)),
    ...section(paint, width, ['NODE', 'STATE', 'VERSION', 'ROLES'], nodeRows(nodes)),
    ...section(
      paint,
      width,
      ['WANTS A REBOOT', 'BECAUSE'],
      reboots.map(({ host, reason }) => [host, reason]),
    ),
    ...section(paint, width, ['CERTIFICATES', 'CA ENDS', 'FIRST LEAF ENDS', 'WHICH'], certificateRows(certificates)),
    ...section(
      paint,
      width,
      ['SNAPSHOTS', 'NEWEST', 'FILE'],
      snapshots.map(({ host, savedAt, path }) => [host, utcTime(savedAt), path]),
    ),
    ...section(
      paint,
      width,
      ['VARIABLE', 'RUNS'],
      versions.map(({ variable, version }) => [variable, version]),
    ),
  ].slice(1);
}

export function formatCertificates(
  certificates: readonly CertificateStatus[],
  paint: Paint,
  width = Infinity,
): string[] {
  const rows = certificates.map((found) => [found.host, found.path, found.authority, ending(found)]);
  return section(paint, width, ['HOST', 'FILE', 'CA', 'ENDS'], rows).slice(1);
}
