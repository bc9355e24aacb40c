// Kubespray's hardening guide, against a real API server on loopback.
import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { inspectServingCertificates } from '../../src/cluster/components/control-plane/kubelet-serving.js';
import type { WritableCluster } from '../../src/cluster/hosts/cluster.js';
import { withHosts } from '../../src/cluster/spec/spec.js';
import { packageFile } from '../../src/core/package-files.js';
import { unpackConda } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { openRun } from '../../src/operations/open-run.js';
import { validate } from '../../src/operations/validate.js';
import { Command } from '../../src/transport/command.js';
import type { CommandOptions } from '../../src/transport/host.js';
import { startApiServer } from '../support/api-server.js';
import { printActivity } from '../support/lab-process.js';
import { scratchFiles } from '../support/scratch-files.js';
import { hardeningGuide } from './ansible.js';

const BINDINGS = '/apis/rbac.authorization.k8s.io/v1/namespaces/kube-public/rolebindings';

async function kubectlFolder(): Promise<string> {
  const [context, specs] = [{ emit: printActivity }, ['kubernetes-client=1.34.3']];
  const folder = await buildOnce('kubectl', specs, context, (dir) => unpackConda(join(dir, 'conda'), specs, context));
  return join(folder, 'conda/bin');
}

describe("kubespray's hardening guide", function () {
  this.timeout(600_000);
  let started: Awaited<ReturnType<typeof startApiServer>>;
  before(async () => {
    started = await startApiServer('1.34.3', (root) => ({
      ...parse(hardeningGuide()),
      ...{
        kubelet_static_pod_path: undefined,
        audit_log_path: `${root}/audit/log`,
        audit_log_hostpath: `${root}/audit`,
      },
    }));
  });
  after(() => started?.stop());

  it('is accepted, without the one setting that is left out', async () => {
    const hosts = '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\nb\n';
    const folder = scratchFiles({ 'hosts.ini': hosts, 'group_vars/all.yml': hardeningGuide() });
    const { ok, findings } = await validate({ inventory: [join(folder, 'hosts.ini')] });
    assert.deepEqual([ok, ...findings.map(({ variable }) => variable)], [true, 'kubelet_static_pod_path']);
  });

  it('gives an API server that verifies the kubelets, and each kubelet a certificate for that, once', async () => {
    const { root, podOf } = started;
    const [host] = started.cluster.hosts;
    const moved = (text: string) => text.replaceAll('/var/lib/', `${root}/var/lib/`);
    const run = (command: Command, { stdin }: CommandOptions = {}) =>
      host!.remote.run(new Command(moved(command.text)), typeof stdin === 'string' ? { stdin: moved(stdin) } : {});
    const serving = { origin: 'self-signed', certificate: '/var/lib/kubelet/pki/kubelet.crt' };
    const survey = { ...host!.survey, resources: { kubelet: { serving } } };
    const node = { ...host!, survey, remote: { run, read: run } };
    const cluster = { ...started.cluster, ...withHosts(started.cluster, [node]) } as unknown as WritableCluster;

    await (await inspectServingCertificates(cluster)).apply(cluster);
    assert.deepEqual((await inspectServingCertificates(cluster)).steps, []);
    const flag = podOf('kube-apiserver').spec!.containers[0]!.command.find((word) =>
      word.startsWith('--kubelet-certificate-authority='),
    );
    const authority = new X509Certificate(readFileSync(flag!.split('=')[1]!));
    const issued = new X509Certificate(readFileSync(`${root}/var/lib/kubelet/pki/kubelet-server-current.pem`));
    assert.ok(issued.verify(authority.publicKey) && issued.checkIP('192.0.2.1') && issued.checkHost('a'));
    assert.deepEqual(issued.keyUsage, ['1.3.6.1.5.5.7.3.1']);
  });

  it('takes the binding of the anonymous user away, but not in a plan', async () => {
    const { api, root, port } = started;
    const bin = await kubectlFolder();
    const name = 'kubeadm:bootstrap-signer-clusterinfo';
    await api.send('POST', BINDINGS, { metadata: { name }, roleRef: { kind: 'Role', name } });
    const access = `--kubeconfig=${root}/etc/kubernetes/super-admin.conf --server=https://127.0.0.1:${port}`;
    const folder = scratchFiles({
      kubectl: `#!/bin/sh\nHOME=${root} exec ${bin}/kubectl "$@" ${access}\n`,
      'play.yml': JSON.stringify([
        {
          hosts: 'localhost',
          gather_facts: false,
          tasks: [{ import_tasks: packageFile('roles/node/tasks/anonymous-access.yml') }],
        },
      ]),
    });
    chmodSync(join(folder, 'kubectl'), 0o755);
    const { run } = await openRun({
      inventory: ['localhost,'],
      extraVars: [JSON.stringify({ ansible_connection: 'local', tsprov: { host: { bin_dir: folder } } })],
    });
    try {
      for (const checkMode of [true, false, false]) {
        assert.equal((await run.runPlaybooks([join(folder, 'play.yml')], { checkMode })).exitCode, 0);
        assert.equal((await api.get(`${BINDINGS}/${name}`)) !== undefined, checkMode);
      }
    } finally {
      await run.close();
    }
  });
});
