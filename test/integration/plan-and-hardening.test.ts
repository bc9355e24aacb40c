import assert from 'node:assert/strict';
import { createAuthority, issueLeaf } from '../../src/cluster/pki/certificates.js';
import type { CertificateStatus } from '../../src/core/public-results.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { doctor, putFile, textOf } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { planOf, plannedRestarts, restartsDuring, stepsOf } from '../support/plan.js';
import { blamed, mustSucceed, startTsprov } from '../support/tsprov.js';

const KUBELET_PKI = '/var/lib/kubelet/pki';
/** Found by what they hold, so that a key which tsprov's own list lacks is tested too. */
const LIST_SECRETS = `grep -rlE 'PRIVATE KEY|client-key|EncryptionConfiguration' /etc/ssl/etcd /etc/kubernetes ${KUBELET_PKI} \
  --exclude='*manifests*' --exclude='kube*.yaml' 2>/dev/null | sort`;

describe('the plans, modes, owners, flags and serving certificates of a cluster', function () {
  this.timeout(300_000);
  const lab = useLab({ kind: 'node', nodes: 2, packages: ['openssl'] });
  const operator = useOperator(lab);
  const plan = () => planOf(operator().command());
  const apply = () => mustSucceed(operator().apply());
  const served = () =>
    onEveryHost(
      lab(),
      'openssl s_client -connect 127.0.0.1:10250 </dev/null 2>/dev/null | openssl x509 -noout -fingerprint -sha256 | cut -d= -f2',
    );
  const listed = async () => {
    const { certificates } = await mustSucceed(operator().command('certs', 'list'));
    return (certificates as CertificateStatus[]).filter(({ authority }) => authority === 'kubelet serving');
  };

  before(() => operator().list({ etcd: [1], workers: [1, 2] }));

  it('plans Kubernetes on bare hosts, with no restart', async () => {
    const planned = await plan();
    const steps = stepsOf(planned);
    for (const step of ['start the control plane on node1', 'start kubelet.service on node2', 'install CoreDNS'])
      assert.ok(steps.includes(step), steps.join('\n'));
    assert.match(JSON.stringify(planned), /\+route '<range of node2>'/);
    assert.deepEqual(plannedRestarts(planned), []);
    const versions = planned.summary
      .filter(({ kind }) => kind === 'version')
      .map(({ what, hosts }) => `${what} ${hosts.join()}`);
    assert.match(versions.join('\n'), /^kube_version \S+ \(new\) node1,node2$[^]*^coredns_version \S+ \(new\) $/m);
    assert.equal(
      await lab().output('node1', 'ls -d /var/lib/tsprov /run/tsprov.lock /etc/kubernetes 2>/dev/null; true'),
      '',
    );
  });

  it('finds no drift in a cluster that apply has just made', async () => {
    operator().set('encryption', { kube_encrypt_secret_data: true });
    await apply();
    assert.deepEqual(stepsOf(await plan()), []);
  });

  it('gives a new cluster files that only root can read', async () => {
    const files = `$(${LIST_SECRETS}) /etc/systemd/system/kubelet.service /etc/kubernetes/kubelet-config.yaml`;
    const found = await onEveryHost(lab(), `stat -c '%a %U:%G' ${files} | sort -u`);
    assert.deepEqual(found, ['600 root:root', '600 root:root']);
    const onFirst = (script: string) => lab().output('node1', script);
    assert.equal(await onFirst("stat -c '%a %U:%G' /etc/kubernetes/manifests/kube-* | sort -u"), '600 root:root');
    assert.equal(await onFirst('stat -c %a /var/lib/etcd'), '700');
    assert.equal(await onFirst('find /etc/kubernetes/pki/ ! -user root -o ! -group root -o -perm /022'), '');
  });

  it('starts the programs with safe flags', async () => {
    const wanted = {
      'kube-apiserver': [
        /^--authorization-mode=Node,RBAC$/,
        /^--enable-admission-plugins=NodeRestriction$/,
        ...[
          'client-ca-file',
          'etcd-cafile',
          'etcd-certfile',
          'etcd-keyfile',
          'kubelet-client-certificate',
          'kubelet-client-key',
          'service-account-key-file',
          'tls-cert-file',
          'tls-private-key-file',
        ].map((name) => new RegExp(`^--${name}=/`)),
      ],
      'kube-controller-manager': [
        /^--bind-address=127\.0\.0\.1$/,
        /^--use-service-account-credentials=true$/,
        /^--root-ca-file=\//,
        /^--service-account-private-key-file=\//,
      ],
      'kube-scheduler': [/^--bind-address=127\.0\.0\.1$/],
    };
    for (const [program, patterns] of Object.entries(wanted)) {
      const flags = (await lab().output('node1', `tr '\\0' '\\n' < /proc/$(pidof ${program})/cmdline`)).split('\n');
      for (const pattern of [...patterns, /^--profiling=false$/])
        assert.ok(
          flags.some((flag) => pattern.test(flag)),
          `${program}: ${pattern}`,
        );
      assert.doesNotMatch(flags.join('\n'), /^--(token-auth-file|disable-admission-plugins|service-account-lookup)/m);
    }
    const etcd = await lab().output(
      'node1',
      "tr '\\0' '\\n' < /proc/$(pidof etcd)/environ | grep -E 'CERT_AUTH|AUTO_TLS|PPROF' | sort",
    );
    assert.equal(etcd, 'ETCD_CLIENT_CERT_AUTH=true\nETCD_PEER_CLIENT_CERT_AUTH=true');
    const { kubeletconfig } = JSON.parse(await kubectl(lab(), 'get', '--raw', '/api/v1/nodes/node2/proxy/configz'));
    const {
      authentication,
      authorization,
      readOnlyPort = 0,
      rotateCertificates,
      makeIPTablesUtilChains,
    } = kubeletconfig;
    assert.deepEqual(
      [authentication.anonymous.enabled, authorization.mode, readOnlyPort, rotateCertificates, makeIPTablesUtilChains],
      [false, 'Webhook', 0, true, true],
    );
    assert.match(await lab().output('node2', 'ss -Hltn sport = :10249'), /^\S+ +\d+ +\d+ +127\.0\.0\.1:10249 .*$/);
  });

  it('serves no profiles', async () => {
    await assert.rejects(kubectl(lab(), 'get', '--raw', '/debug/pprof/cmdline'), /NotFound/);
    await assert.rejects(
      kubectl(lab(), 'get', '--raw', '/api/v1/nodes/node2/proxy/debug/pprof/cmdline'),
      /MethodNotAllowed/,
    );
    const ask =
      "exec 3<>/dev/tcp/127.0.0.1/10249; printf 'GET /debug/pprof/cmdline HTTP/1.0\\r\\n\\r\\n' >&3; head -n 1 <&3";
    assert.match(await lab().output('node2', `bash -c "${ask}"`), / 404 /);
    const restarts = plannedRestarts(await planOf(operator().command('-e', 'kube_profiling=true')));
    assert.deepEqual(restarts, [
      'kube-apiserver node1',
      'kube-controller-manager node1',
      'kube-scheduler node1',
      'kubelet node1',
      'kubelet node2',
    ]);
  });

  it('puts back the mode and owner of every key, with no new key and no restart', async () => {
    const describe = () =>
      onEveryHost(lab(), `for file in $(${LIST_SECRETS}); do stat -c '%a %U:%G' $file; sha256sum $file; done`);
    const [before, secrets] = [await describe(), await onEveryHost(lab(), LIST_SECRETS)];
    assert.match(
      secrets[0]!,
      /admin\.conf[^]*ssl\/ca\.key[^]*sa\.key[^]*secrets_encryption[^]*ca-key\.pem[^]*kubelet\.key/,
    );
    await lab().output('node1', `chmod 644 $(${LIST_SECRETS})`);
    await lab().output('node2', `chown nobody $(${LIST_SECRETS})`);
    const diagnosis = await doctor(lab());
    assert.deepEqual(warned(diagnosis, 'pki-files-exposed'), ['node1', 'node2']);
    assert.match(textOf(diagnosis, 'pki-files-exposed'), /ssl\/ca\.key has mode 0644/);
    const planned = await plan();
    for (const [index, paths] of secrets.entries())
      for (const path of paths.split('\n'))
        assert.ok(
          stepsOf(planned).some((step) => step.startsWith(`give ${path} on node${index + 1} `)),
          path,
        );
    assert.deepEqual(
      stepsOf(planned).filter((step) => !step.startsWith('give ')),
      [],
    );
    assert.deepEqual(await restartsDuring(lab(), apply), []);
    assert.deepEqual(await describe(), before);
    assert.deepEqual(
      (await doctor(lab())).findings.filter(({ code }) => code.startsWith('pki-')),
      [],
    );
  });

  it("reports a unit's drop-in, and leaves it alone", async () => {
    const paths = [
      '/etc/systemd/system/etcd.service.d/a.conf',
      '/run/systemd/system/containerd.service.d/a.conf',
      '/etc/systemd/system/kubelet.service.d/a.conf',
    ];
    const all = [...paths, '/usr/lib/systemd/system/service.d/a.conf'].join(' ');
    await lab().output(
      'node1',
      `for path in ${all}; do mkdir -p \${path%/*}; printf '[Service]\\nNice=1\\n' > $path; done; systemctl daemon-reload`,
    );
    const planned = await plan();
    for (const { findings } of [planned, await doctor(lab())]) {
      const reported = findings.filter(({ code }) => code === 'unit-drop-in');
      assert.deepEqual(
        reported.map(({ hosts, message }) => `${hosts.join()} ${/\/\S+\.conf/.exec(message)![0]}`),
        paths.map((path) => `node1 ${path}`),
      );
    }
    assert.deepEqual(stepsOf(planned), []);
    assert.equal((await apply()).changed, 0);
    await lab().output('node1', `rm ${all} && systemctl daemon-reload`);
  });

  it('sees a program that is not the one that runs, although the file is as it was', async () => {
    await lab().output(
      'node2',
      `set -e; cd /usr/local/bin
      for name in containerd kubelet; do
        mv $name $name.kept; cp $name.kept $name; echo >> $name; systemctl restart $name
        until [ /proc/$(systemctl show -P MainPID $name)/exe -ef $name ]; do sleep 0.1; done
        mv $name.kept $name
      done`,
    );
    assert.deepEqual(warned(await doctor(lab()), 'program-replaced'), ['node2', 'node2']);
    const restarts = ['containerd node2', 'kubelet node2'];
    assert.deepEqual(plannedRestarts(await plan()), restarts);
    assert.deepEqual(await restartsDuring(lab(), apply), restarts);
    assert.deepEqual(warned(await doctor(lab()), 'program-replaced'), []);
  });

  it("warns of a kubelet's expired certificate, which apply renews", async () => {
    const profile = {
      commonName: 'node2@1',
      names: ['node2'],
      usage: 'server',
      days: -0.01,
      keyType: 'ecdsa',
    } as const;
    const { certificate, key } = await issueLeaf(profile, await createAuthority('node2-ca@1', 1, 'ecdsa'));
    await putFile(lab(), 'node2', `${KUBELET_PKI}/kubelet.crt`, certificate);
    await putFile(lab(), 'node2', `${KUBELET_PKI}/kubelet.key`, key);
    assert.deepEqual(warned(await doctor(lab()), 'cert-expired'), ['node2']);
    assert.deepEqual(plannedRestarts(await plan()), ['kubelet node2']);
    assert.deepEqual(await restartsDuring(lab(), apply), ['kubelet node2']);
    const found = await listed();
    assert.deepEqual(
      found.map(({ fingerprint }) => fingerprint),
      await served(),
    );
    assert.deepEqual(
      found.map(({ daysLeft }) => daysLeft),
      [364, 364],
    );
  });

  it('has doctor name swap and a wrong cgroup driver, which apply would mend', async () => {
    await lab().output('node1', 'echo "/swapfile none swap sw 0 0" >> /etc/fstab');
    await lab().output('node2', "sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml");
    const diagnosis = await doctor(lab());
    assert.deepEqual(blamed(diagnosis), ['cgroup-driver-mismatch node2', 'swap-enabled node1']);
    const planned = await plan();
    assert.match(JSON.stringify(planned), /\+# \/swapfile.*\+SystemdCgroup = true/);
    // containerd has not read the edit.
    assert.deepEqual(plannedRestarts(planned), []);
  });

  it('lists exactly the restarts that apply then does, and no secret', async () => {
    await lab().output('node1', 'rm /etc/kubernetes/scheduler.conf');
    await lab().output('node2', 'rm /var/lib/kubelet/pki/kubelet-client-current.pem');
    operator().set('changes', {
      https_proxy: 'http://me:hunter2@127.0.0.1:1',
      supplementary_addresses_in_ssl_keys: ['api.test'],
    });
    const planned = await plan();
    const restarts = ['containerd node1', 'containerd node2', 'kube-scheduler node1', 'kubelet node2'];
    assert.deepEqual(plannedRestarts(planned), restarts, stepsOf(planned).join('\n'));
    assert.match(stepsOf(planned).join('\n'), /apiserver\.crt on node1: it lacks api\.test/);
    assert.doesNotMatch(JSON.stringify(planned), /hunter2|PRIVATE KEY|key-data/);
    assert.deepEqual(await restartsDuring(lab(), apply), restarts);
    assert.deepEqual(stepsOf(await plan()), []);
    assert.match(await kubectl(lab(), 'get', 'pods', '-A', '-o', 'jsonpath={..restartCount}'), /^[0 ]+$/);
  });

  it('lists the certificate that a kubelet has asked the cluster for', async () => {
    operator().set('bootstrap', {
      kubelet_config_extra_args: "{{ {'serverTLSBootstrap': true} if inventory_hostname == 'node2' else {} }}",
    });
    await apply();
    const requests = ['get', 'csr', '-o', 'name', '--field-selector', 'spec.signerName=kubernetes.io/kubelet-serving'];
    const found = await eventually(async () => {
      await kubectl(lab(), 'certificate', 'approve', ...(await kubectl(lab(), ...requests)).split('\n'));
      const both = await listed();
      assert.deepEqual(
        both.map(({ fingerprint }) => fingerprint),
        await served(),
      );
      return both;
    }, 60);
    assert.deepEqual(
      found.map(({ path }) => path),
      [`${KUBELET_PKI}/kubelet.crt`, `${KUBELET_PKI}/kubelet-server-current.pem`],
    );
  });

  it('renews both kinds, and finishes a renewal that was killed', async () => {
    const before = await served();
    const run = startTsprov(operator().command('certs', 'renew'));
    await run.printed(/renew \/var\/lib\/kubelet/);
    run.child.kill('SIGKILL');
    await run.finished;
    assert.deepEqual(await served(), before);
    await eventually(apply, 120);
    const after = await served();
    assert.deepEqual(
      after.filter((fingerprint) => before.includes(fingerprint)),
      [],
    );
    assert.deepEqual(
      (await listed()).map(({ fingerprint }) => fingerprint),
      after,
    );
    const address = await kubectl(lab(), 'get', 'node', 'node2', '-o', 'jsonpath={.status.addresses[0].address}');
    const verify = `openssl verify -CAfile /etc/kubernetes/ssl/ca.crt -purpose sslserver -verify_hostname node2 -verify_ip ${address}`;
    assert.match(await lab().output('node2', `${verify} ${KUBELET_PKI}/kubelet-server-current.pem`), /: OK$/);
    assert.equal((await apply()).changed, 0);
  });

  it('does not guess at the contents of a cluster whose API server is down', async () => {
    await lab().output('node1', 'systemctl stop kubelet; kill -KILL $(pidof kube-apiserver)');
    const steps = stepsOf(await plan()).join('\n');
    assert.match(steps, /compare CoreDNS once an API server answers/);
    assert.doesNotMatch(steps, /install CoreDNS|register|pod-bridge/);
  });
});
