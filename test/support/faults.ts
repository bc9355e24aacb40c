import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KUBELET_CLIENT_FILE } from '../../src/cluster/spec/layout.js';
import { issueLeaf } from '../../src/cluster/pki/certificates.js';
import type { Finding } from '../../src/core/findings.js';
import type { Lab } from '../../src/lab/index.js';
import { assertHealthyEtcd, eventually, onEveryHost } from './cluster.js';
import { useLab } from './lab.js';
import { mustSucceed, tsprovJson } from './tsprov.js';

export const SSL = '/etc/ssl/etcd/ssl';
const STATE = '/etc/etcd.env /etc/ssl/etcd /var/lib/etcd /var/lib/tsprov';

export const doctor = (lab: Lab, ...args: string[]) => tsprovJson(['doctor', '-i', lab.inventory, ...args]);
export const applyEtcd = (lab: Lab, ...args: string[]) => ['apply', '-i', lab.inventory, '--tags', 'etcd', ...args];

/** The errors in the order reported, each as `code hosts <- cause`. */
export function chainOf({ findings }: { findings: readonly Finding[] }): string[] {
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(({ code, hosts, causedBy }) => [code, hosts.join(), causedBy && `<- ${causedBy}`].filter(Boolean).join(' '));
}

/** The controllers give up some seconds after their API server, so a chain may or may not hold them yet. */
export function withoutControllers(chain: string[]): string[] {
  return chain.filter((line) => line !== 'component-down node1 <- apiserver-down');
}

/** The message and the evidence of the first finding with that code. */
export function textOf({ findings }: { findings: readonly Finding[] }, code: string): string {
  const found = findings.find((each) => each.code === code);
  return found
    ? [`${found.severity} ${found.hosts.join()}: ${found.message}`, ...found.evidence].join('\n')
    : 'no such finding';
}

/** Elections in one second rather than five. */
export function electQuickly(lab: Lab): Promise<void> {
  return writeFile(
    join(lab.dir, 'group_vars/all/elections.yml'),
    'etcd_election_timeout: 1000\netcd_heartbeat_interval: 100\n',
  );
}

/** Three hosts with a healthy etcd, which is put back as it was before each test. */
export function useEtcdLab(): () => Lab {
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  before('bring etcd up', async () => {
    await electQuickly(lab());
    await mustSucceed(applyEtcd(lab()));
    await onEveryHost(lab(), `systemctl stop etcd; tar -cPf /root/healthy.tar ${STATE}`);
  });
  beforeEach('put etcd back', async () => {
    await onEveryHost(
      lab(),
      `systemctl kill -s KILL etcd; systemctl stop etcd; iptables -F INPUT; rm -rf ${STATE}; tar -xPf /root/healthy.tar`,
    );
    await onEveryHost(lab(), 'systemctl reset-failed; systemctl start --no-block ssh etcd');
    await eventually(() => assertHealthyEtcd(lab(), 3), 30);
  });
  return lab;
}

/** Restarts a member that cannot start, and returns once it has died. */
export async function restartToDie(lab: Lab, host: string): Promise<void> {
  await lab.output(host, 'systemctl stop etcd; ! systemctl start etcd');
}

export async function putFile(lab: Lab, host: string, path: string, text: string): Promise<void> {
  await lab.output(host, `echo ${Buffer.from(text).toString('base64')} | base64 -d > ${path}`);
}

/** Puts leaves that have ended on node1, the control plane, and in every kubelet, and has them all read again. */
export async function expireKubernetesCertificates(lab: Lab): Promise<void> {
  const read = (name: string) => lab.output('node1', `cat /etc/kubernetes/ssl/${name}`);
  const profile = { commonName: 'ended', names: [], usage: 'both', days: -0.01, keyType: 'ecdsa' } as const;
  const { certificate, key } = await issueLeaf(profile, {
    certificate: await read('ca.crt'),
    key: await read('ca.key'),
  });
  for (const name of ['apiserver', 'apiserver-kubelet-client']) {
    await putFile(lab, 'node1', `/etc/kubernetes/ssl/${name}.crt`, certificate);
    await putFile(lab, 'node1', `/etc/kubernetes/ssl/${name}.key`, key);
  }
  const edits = `s|(client-certificate-data:).*|\\1 ${btoa(certificate)}|; s|(client-key-data:).*|\\1 ${btoa(key)}|`;
  await lab.output('node1', `sed -Ei '${edits}' /etc/kubernetes/*.conf; pkill -KILL '^kube-(api|contr|sched)'`);
  for (const { name } of lab.hosts) await putFile(lab, name, KUBELET_CLIENT_FILE, certificate + key);
  await onEveryHost(lab, 'systemctl restart kubelet');
}
