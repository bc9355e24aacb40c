// What on a host tells whose cluster it belongs to.
import { parseCertificates } from '../../core/pem.js';
import { sh, type Command } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { existing, linesMatching, searchFor, textOf, type Question } from '../../transport/question.js';
import { ETCD_ENV_FILE, etcdAuthorityPaths, KUBELET_KUBECONFIG, kubePairPaths, rotationFile } from '../spec/layout.js';
import type { HostSpec } from '../spec/spec.js';
import { memberDataIn, parseMemberData, restoreStagingDir, type Identity } from './member-data.js';
import { parseAssignments } from './read.js';

export interface HeldAuthority {
  readonly path: string;
  /** The fingerprint of the certificate that signs. */
  readonly signer: string;
}

export interface Affiliation {
  /** Whose data etcd's folder holds. */
  readonly member: Identity | undefined;
  /** A restore has begun here, and has not put its data in place. */
  readonly isRestoring: boolean;
  /** The members as of the last `apply`, as `name=url`. */
  readonly recordedMembers: readonly string[];
  /** The path of the CA that the member's settings name. */
  readonly trustedEtcdAuthority: string | undefined;
  /** Only those that the host has a use for. */
  readonly authorities: Readonly<Record<'etcd' | 'kubernetes', HeldAuthority | undefined>>;
  /** For each rotation under way, the fingerprints of its old and its new CA. */
  readonly rotations: readonly (readonly string[])[];
  readonly machineId: string | undefined;
}

type Section = 'memberData' | 'restoring' | 'recordedMembers' | 'etcdCa' | 'kubernetesCa' | 'rotations' | 'machineId';

const PEM = '-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----';

function printFirst(paths: readonly string[]): Command {
  return sh`for path in ${paths}; do ls -dL "$path" && { cat "$path"; exit; }; done`;
}

export function affiliationCommands(host: HostSpec, certificateDir: string): Record<Section, Question> {
  const dataDir = host.settings.etcd_data_dir;
  const etcdCa = printFirst(
    [host, { etcdCertDir: host.etcdCertDir }, {}, { kubeadmCertDir: certificateDir }].map(
      (place) => etcdAuthorityPaths(place).certificate,
    ),
  );
  const kubernetesCa = printFirst([kubePairPaths(certificateDir, 'ca').certificate]);
  const records = (['etcd', 'kubernetes'] as const).map((name) => rotationFile({ name }));
  return {
    memberData: memberDataIn(dataDir),
    restoring: existing([restoreStagingDir(dataDir)]),
    recordedMembers: linesMatching('^ETCD_(INITIAL_CLUSTER|TRUSTED_CA_FILE)=', ETCD_ENV_FILE),
    etcdCa: searchFor(
      "etcd's CA",
      host.isEtcd || host.isControlPlane ? etcdCa : sh`[ -e ${dataDir}/member ] && ${etcdCa}`,
    ),
    kubernetesCa: searchFor(
      'the Kubernetes CA',
      host.isNode ? kubernetesCa : sh`[ -e ${KUBELET_KUBECONFIG} ] && ${kubernetesCa}`,
    ),
    // One line for each record. Its keys stay on the host.
    rotations: searchFor(
      'the records of rotations',
      sh`for record in ${records}; do grep -o -e ${PEM} "$record" | tr '\\n' ' '; echo; done`,
    ),
    machineId: textOf('/etc/machine-id'),
  };
}

function fingerprintsIn(text: string): string[] {
  return parseCertificates(text).map(({ fingerprint256 }) => fingerprint256);
}

function heldAuthority(output: string): HeldAuthority | undefined {
  const [signer] = fingerprintsIn(output);
  return signer === undefined ? undefined : { path: output.slice(0, output.indexOf('\n')), signer };
}

export function parseAffiliation(output: Readonly<Record<Section, string>>): Affiliation {
  const data = parseMemberData(output.memberData);
  return {
    member: typeof data === 'object' ? data : undefined,
    isRestoring: output.restoring !== '',
    recordedMembers: parseAssignments(output.recordedMembers).get('ETCD_INITIAL_CLUSTER')?.split(',') ?? [],
    trustedEtcdAuthority: parseAssignments(output.recordedMembers).get('ETCD_TRUSTED_CA_FILE'),
    authorities: { etcd: heldAuthority(output.etcdCa), kubernetes: heldAuthority(output.kubernetesCa) },
    rotations: nonEmptyLines(output.rotations).map((line) => fingerprintsIn(line.replaceAll('\\n', '\n'))),
    machineId: /^[\da-f]{32}$/m.exec(output.machineId)?.[0],
  };
}
