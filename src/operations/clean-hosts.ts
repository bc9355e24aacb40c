// What `reset` and `remove-node` share.
import { posix } from 'node:path';
import type { Finding } from '../core/findings.js';
import { notTakenOver } from '../cluster/checks/host/ownership.js';
import { DEFINE_PIDS_OF } from '../cluster/hosts/processes.js';
import { parseAssignments } from '../cluster/hosts/read.js';
import { awaitsAdoption, type Ownership } from '../cluster/hosts/survey.js';
import { ETCD_ENV_FILE, etcdCertificateDir, KUBELET_KUBECONFIG, STATE_DIR } from '../cluster/spec/layout.js';
import type { HostSpec } from '../cluster/spec/spec.js';
import type { HostReader } from '../transport/host.js';
import { nonEmptyLines, readSections } from '../transport/probe.js';
import { existing, namesIn, textOf } from '../transport/question.js';
import { toDict } from '../values/plain.js';
import type { ChangingCluster } from './changing.js';
import { runBundledPlaybook } from './cluster-playbook.js';

/** What tsprov has put on a host. */
export interface Footprint {
  readonly host: HostSpec;
  readonly installed: Ownership;
  /** As the claim role noted them. */
  readonly parts: readonly string[];
  readonly dataDir: string;
  readonly certificateDir: string;
}

export async function readFootprint(host: HostSpec & { readonly remote: HostReader }): Promise<Footprint> {
  const output = await readSections(host.remote, {
    state: existing([STATE_DIR]),
    parts: namesIn(`${STATE_DIR}/has`),
    environment: textOf(ETCD_ENV_FILE),
    kubelet: existing([KUBELET_KUBECONFIG]),
  });
  const environment = parseAssignments(output.environment);
  const authority = environment.get('ETCD_TRUSTED_CA_FILE');
  return {
    host,
    certificateDir: authority ? posix.dirname(authority) : etcdCertificateDir(host),
    installed: { byTsprov: output.state !== '', etcd: output.environment !== '', kubelet: output.kubelet !== '' },
    parts: nonEmptyLines(output.parts),
    dataDir: environment.get('ETCD_DATA_DIR') ?? host.settings.etcd_data_dir,
  };
}

export function notAdopted(footprints: readonly Footprint[]): Finding[] {
  return footprints.filter((survey) => awaitsAdoption({ survey })).map(({ host }) => notTakenOver(host.name));
}

/** Each completes "this will ...". */
export function lossesOf({ host: { name }, installed, parts, dataDir }: Footprint): string[] {
  const lost = [
    ...(parts.includes('etcd') ? [`etcd's data in ${dataDir}`] : []),
    ...(parts.includes('node') ? ['every pod, image and emptyDir volume', '/etc/kubernetes'] : []),
    "the cluster's programs, certificates and keys",
  ];
  return installed.byTsprov ? [`delete from ${name}: ${lost.join('; ')}`] : [];
}

export async function cleanHosts(open: ChangingCluster, footprints: readonly Footprint[]): Promise<void> {
  const ours = footprints.filter(({ installed }) => installed.byTsprov);
  if (ours.length === 0) return;
  const variables = ours.map(({ host: { name, settings }, parts, dataDir, certificateDir }) => {
    const host = {
      bin_dir: settings.bin_dir,
      containerd_storage_dir: settings.containerd_storage_dir,
      etcd_data_dir: dataDir,
      etcd_cert_dir: certificateDir,
    };
    return [name, toDict({ tsprov: { host, has: [...parts], define_pids_of: DEFINE_PIDS_OF.text } })] as const;
  });
  const groups = { tsprov_leaving: ours.map(({ host }) => host.name) };
  await runBundledPlaybook(open, open.log, { playbook: 'reset.yml', groups, variables: new Map(variables) });
}
