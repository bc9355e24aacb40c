import type { Finding } from '../../core/findings.js';
import type { SurveyedCluster } from '../hosts/cluster.js';
import { readEtcd, type EtcdReading } from './etcd/observe.js';
import { etcdFindings } from './etcd/rules.js';
import { readInstallations } from './installed.js';
import { examineKubernetes, type KubernetesReading } from './kubernetes/examine.js';
import { observePki, type PkiReading } from './pki/observe.js';
import { pkiFindings } from './pki/rules.js';

export interface Examination {
  readonly pki: PkiReading;
  readonly etcd: EtcdReading;
  readonly kubernetes: KubernetesReading;
  readonly findings: readonly Finding[];
}

/** Compares what runs with what is on disk and what is wanted. Bare hosts, or etcd alone, give no finding. */
export async function examineCluster({
  cluster,
  absent,
}: Pick<SurveyedCluster, 'cluster' | 'absent'>): Promise<Examination> {
  const installations = await readInstallations(cluster);
  const [pki, etcd, kubernetes] = await Promise.all([
    observePki(cluster, installations),
    readEtcd(cluster, absent, installations),
    examineKubernetes(cluster, absent, installations),
  ]);
  const findings = [...pkiFindings(pki, absent.length === 0), ...etcdFindings(etcd), ...kubernetes.findings];
  return { pki, etcd, kubernetes, findings };
}
