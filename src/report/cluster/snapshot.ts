import type { VerifiedSnapshot } from '../../operations/etcd/verify.js';
import { oneLine, table, utcTime, type Paint } from '../style.js';

function labelled(label: string, texts: readonly string[]): string[][] {
  return texts.map((text, index) => [index === 0 ? label : '', oneLine(text)]);
}

export function formatSnapshot(snapshot: VerifiedSnapshot, paint: Paint): string[] {
  const { clusterName, clusterUid, lastActiveAt, members, versions } = snapshot;
  const kubernetes = [
    clusterName ?? 'Kubernetes',
    ...(clusterUid ? [`whose kube-system has the UID ${clusterUid}`] : []),
  ];
  const time = lastActiveAt
    ? `${utcTime(lastActiveAt)}, by the last lease that Kubernetes renewed`
    : `${utcTime(snapshot.modifiedAt)}, by the file's time, which a copy may have changed`;
  const rows = [
    ...labelled('Cluster', [snapshot.holdsKubernetes ? kubernetes.join(', ') : 'etcd without Kubernetes']),
    ...labelled(
      'Members',
      members.map(({ name, peerUrl }) => `${name} at ${peerUrl}`),
    ),
    ...labelled('Taken', [time]),
    ...labelled('Revision', [String(snapshot.revision)]),
    ...labelled(
      'Versions',
      versions.map(({ variable, version }) => `${variable} ${version}`),
    ),
    ...labelled(
      'Encrypted',
      snapshot.holdsCiphertext ? ['in part: a restore needs the key that certs export saves'] : [],
    ),
    ...labelled('Size', [`${snapshot.bytes} bytes`]),
    ...labelled('SHA-256', [snapshot.sha256]),
  ];
  return [...table(rows), '', `${paint('green', 'Sound')}: ${oneLine(snapshot.file)} matches its checksum.`];
}
