import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createPublicKey, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { inspectObjects } from '../../src/cluster/kube-api/apply-objects.js';
import { inspectEncryptionKey } from '../../src/cluster/components/control-plane/encryption/key.js';
import { corednsObjects } from '../../src/cluster/components/dns/coredns.js';
import { kubeVipPod } from '../../src/cluster/components/control-plane/kube-vip.js';
import { nodeLocalDnsObjects } from '../../src/cluster/components/dns/node-local-dns.js';
import { addOnStandIns } from '../support/add-on-manifests.js';
import { freePort, startApiServer } from '../support/api-server.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { ADD_ONS } from '../../src/cluster/spec/add-ons/index.js';

const base64url = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

async function startIdentityProvider() {
  await needProgram('openssl');
  const [cwd, port] = [scratchFiles({}), await freePort()];
  const make = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=idp -addext subjectAltName=IP:127.0.0.1 -keyout k -out c';
  execFileSync('openssl', make.split(' '), { cwd, stdio: 'pipe' });
  const [key, cert] = [readFileSync(join(cwd, 'k')), readFileSync(join(cwd, 'c'))];
  const issuer = `https://127.0.0.1:${port}`;
  const document = { issuer, jwks_uri: `${issuer}/keys`, keys: [createPublicKey(key).export({ format: 'jwk' })] };
  const server = createServer({ key, cert }, (_, response) => response.end(JSON.stringify(document)));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const signed = `${base64url({ alg: 'RS256' })}.${base64url({ iss: issuer, aud: 'k8s', nick: 'dev', exp: 2 ** 32 })}`;
  return { server, issuer, cert, token: `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}` };
}

// The second reads only kubeadm's older format.
for (const version of ['1.34.3', '1.30.3']) {
  describe(`the API server of Kubernetes ${version}, with every feature`, function () {
    this.timeout(600_000);
    let started: Awaited<ReturnType<typeof startApiServer>>;
    let provider: { server: Server; token: string };

    before(async () => {
      const { issuer, cert } = (provider = await startIdentityProvider());
      started = await startApiServer(version, (root) => ({
        ...{ kube_encrypt_secret_data: true, kube_api_anonymous_auth: false },
        ...{ kubernetes_audit: true, audit_log_path: `${root}/audit/log`, audit_log_hostpath: `${root}/audit` },
        ...{ kube_oidc_auth: true, kube_oidc_url: issuer, kube_oidc_client_id: 'k8s' },
        ...{ kube_oidc_ca_cert: cert.toString('base64'), kube_oidc_username_claim: 'nick' },
        kube_oidc_username_prefix: 'oidc:',
        kubeadm_patches: [{ target: 'kube-scheduler', patch: { metadata: { labels: { patched: 'yes' } } } }],
        scheduler_extra_volumes: [{ name: 'more', hostPath: '/srv', mountPath: '/more' }],
        ...{ kube_profiling: false, tls_min_version: 'VersionTLS12', event_ttl_duration: '1h0m0s' },
        kube_apiserver_enable_admission_plugins: ['NodeRestriction', 'AlwaysPullImages'],
        ...{ kube_controller_node_monitor_period: '4s', kube_scheduler_leader_elect_lease_duration: '20s' },
        ...{ kube_reserved: true, kubelet_pod_pids_limit: -1, kubelet_swap_behavior: 'LimitedSwap' },
        ...{ kube_proxy_scheduler: 'lc', kube_proxy_masquerade_all: true, kube_proxy_conntrack_min: 1 },
        ...{ kube_vip_enabled: true, kube_vip_controlplane_enabled: true, kube_vip_address: '192.0.2.9' },
        kube_vip_arp_enabled: true,
        ...{ enable_nodelocaldns: true, metrics_server_enabled: true, metrics_server_limits_cpu: '1' },
      }));
    });
    after(async () => {
      await started?.stop();
      provider?.server.close();
    });

    async function ask(headers: Record<string, string>) {
      const ca = readFileSync(`${started.root}/etc/kubernetes/ssl/ca.crt`);
      const dispatcher = new Agent({ connect: { ca } });
      const response = await request(`https://127.0.0.1:${started.port}/api/v1/pods`, { headers, dispatcher });
      const text = await response.body.text();
      await dispatcher.close();
      return `${response.statusCode} ${text}`;
    }

    it('keeps a Secret encrypted in etcd, and audits it without its content', async () => {
      const secret = { metadata: { name: 'probe' }, stringData: { word: 'open-sesame' } };
      await started.api.send('POST', '/api/v1/namespaces/kube-system/secrets', secret);
      const body = JSON.stringify({ key: btoa('/registry/secrets/kube-system/probe') });
      const response = await request(`${started.etcdUrl}/v3/kv/range`, { method: 'POST', body });
      const { kvs } = (await response.body.json()) as { kvs: { value: string }[] };
      assert.match(atob(kvs[0]!.value), /^k8s:enc:secretbox:v1:key:/);
      const log = () => readFileSync(`${started.root}/audit/log`, 'utf8');
      while (!/"resource":"secrets"[^}]*"name":"probe"/.test(log())) await sleep(100);
      assert.doesNotMatch(log(), new RegExp(`open-sesame|${btoa('open-sesame')}`));
    });

    it('audits what is written to another object', async () => {
      const account = { metadata: { name: 'audited', labels: { word: 'in-the-body' } } };
      await started.api.send('POST', '/api/v1/namespaces/kube-system/serviceaccounts', account);
      while (!/"requestObject".*in-the-body/.test(readFileSync(`${started.root}/audit/log`, 'utf8'))) await sleep(100);
    });

    it('refuses anonymous requests, and is probed without any', async () => {
      assert.match(await ask({}), /^401/);
      const probe = started.podOf('kube-apiserver').spec!.containers[0]!.livenessProbe;
      assert.deepEqual(['tcpSocket' in probe, 'httpGet' in probe], [true, false]);
    });

    it("knows the user of the provider's token", async () => {
      const asUser = () => ask({ authorization: `Bearer ${provider.token}` });
      // The server fetches the provider's keys a few seconds after its start.
      for (let tries = 0; tries < 60 && (await asUser()).startsWith('401'); tries++) await sleep(500);
      assert.match(await asUser(), /^403 .*oidc:dev/);
    });

    it('has the patch and the volume, and flags that the other components take', () => {
      const { metadata, spec } = started.podOf('kube-scheduler');
      assert.ok('patched' in metadata!.labels);
      assert.ok(spec!.containers[0]!.volumeMounts.some(({ mountPath }) => mountPath === '/more'));
      for (const component of ['kube-scheduler', 'kube-controller-manager']) {
        const [program, ...flags] = started.podOf(component).spec!.containers[0]!.command;
        assert.ok(flags.includes('--profiling=false'));
        execFileSync(join(started.bin, program!), [...flags, '--version'], { stdio: 'pipe' });
      }
    });

    it('accepts the objects of DNS, kube-vip and the add-ons, and then finds nothing to change', async () => {
      const { cluster, api } = started;
      const addOns = Object.entries(addOnStandIns).flatMap(([name, manifest]) =>
        ADD_ONS[name as keyof typeof ADD_ONS].configure(cluster.settings, manifest()),
      );
      const objects = [...corednsObjects(cluster), ...nodeLocalDnsObjects(cluster), ...addOns];
      await (await inspectObjects(cluster, 'all', objects)).apply(cluster);
      assert.deepEqual((await inspectObjects(cluster, 'all', objects)).steps, []);
      await api.send('POST', '/api/v1/namespaces/kube-system/serviceaccounts', { metadata: { name: 'default' } });
      const pod = kubeVipPod(cluster, cluster.hosts[0]!);
      await api.send('POST', '/api/v1/namespaces/kube-system/pods?dryRun=All&fieldValidation=Strict', pod);
    });

    it('keeps the key, and never makes another', async () => {
      const { cluster, root } = started;
      assert.deepEqual((await inspectEncryptionKey(cluster)).steps, []);
      const other = { ...cluster, settings: { ...cluster.settings, kube_encrypt_token: 'k'.repeat(32) } };
      await assert.rejects(inspectEncryptionKey(other), /has another key/);
      const path = `${root}/etc/kubernetes/ssl/secrets_encryption.yaml`;
      const key = readFileSync(path, 'utf8');
      rmSync(path);
      await assert.rejects(inspectEncryptionKey(cluster), /no control-plane host has/);
      const exported = scratchFiles({ 'kubernetes/secrets_encryption.yaml': key });
      const supplied = { ...cluster, settings: { ...cluster.settings, tsprov_pki_dir: exported } };
      await (await inspectEncryptionKey(supplied)).apply(supplied);
      assert.equal(readFileSync(path, 'utf8'), key);
    });
  });
}
