import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../../src/core/package-files.js';
import { scratchFiles } from '../support/scratch-files.js';
import { ansibleFolder, collectionsPath, kubesprayFolder } from './ansible.js';
import { filesUnder, renderingProject } from './rendering-project.js';

const TSPROV = [process.execPath, packageFile('dist/cli.js'), 'playbook'];

const VARIANTS = {
  'the sample inventory': {},
  'most features on': {
    ipv6_stack: true,
    ip6: "{{ '2001:db8::' ~ inventory_hostname[-1] }}",
    kube_network_plugin: 'cilium',
    kube_proxy_mode: 'iptables',
    etcd_deployment_type: 'kubeadm',
    etcd_metrics_port: 2381,
    kube_encrypt_secret_data: true,
    kubernetes_audit: true,
    kube_oidc_auth: true,
    kube_oidc_url: 'https://oidc.invalid',
    kube_oidc_client_id: 'kubernetes',
    kube_vip_enabled: true,
    kube_vip_arp_enabled: true,
    kube_vip_controlplane_enabled: true,
    kube_vip_address: '192.0.2.100',
    loadbalancer_apiserver: { address: '192.0.2.100', port: 6443 },
    kube_reserved: true,
    system_reserved: true,
    eviction_hard: { 'memory.available': '100Mi' },
    kube_feature_gates: ['A=true', 'B=false'],
    kube_kubeadm_apiserver_extra_args: { v: 2 },
    kubelet_config_extra_args: { cpuCFSQuota: false, nested: { list: [1, 2.5] } },
    upstream_dns_servers: ['192.0.2.53', '2001:db8::53'],
    containerd_registry_auth: [{ registry: 'registry.invalid', username: 'u', password: 'p' }],
    metrics_server_enabled: true,
    cert_manager_enabled: true,
    helm_enabled: true,
  },
};

async function run([program, ...args]: string[], cwd: string): Promise<string> {
  const env = {
    PATH: `${process.env.PATH}:${ansibleFolder()}`,
    HOME: scratchFiles({}),
    LANG: 'C.UTF-8',
    // Ansible's set filters give their items in the order of their hashes.
    PYTHONHASHSEED: '0',
    ANSIBLE_COLLECTIONS_PATH: collectionsPath(),
    TSPROV_ANSIBLE_VERSION: '2.17.6',
  };
  const { stdout, stderr } = await promisify(execFile)(program!, args, { cwd, env, maxBuffer: Infinity });
  return stdout + stderr;
}

async function rendered(program: string[], settings: object) {
  const project = renderingProject(kubesprayFolder(), settings);
  const out = scratchFiles({});
  const output = await run([...program, 'site.yml', '-e', `out=${out}`], project);
  const files = filesUnder(out).map((file) => [basename(file), readFileSync(file, 'utf8').replaceAll(project, '')]);
  return { messages: output.match(/^ +"msg": .*|^node\d +:.*/gm)!.sort(), files: Object.fromEntries(files) };
}

describe("kubespray's playbooks", function () {
  this.timeout(1_200_000);

  it('pass --syntax-check, and reach no module or plugin that would fail', async () => {
    const playbooks = readdirSync(kubesprayFolder()).filter((name) => /^(?!galaxy|[_.]).*\.yml$/.test(name));
    assert.ok(playbooks.includes('cluster.yml'));
    for (const playbook of playbooks) {
      const output = await run([...TSPROV, '-i', 'node1,', '--syntax-check', playbook], kubesprayFolder());
      assert.doesNotMatch(output, /fails if a host reaches it/);
    }
  });

  for (const [name, settings] of Object.entries(VARIANTS)) {
    it(`render their templates and variables as under Ansible: ${name}`, async () => {
      const actual = await rendered(TSPROV, settings);
      assert.ok(Object.keys(actual.files).length > 700);
      assert.deepEqual(actual, await rendered([join(ansibleFolder(), 'ansible-playbook')], settings));
    });
  }
});
