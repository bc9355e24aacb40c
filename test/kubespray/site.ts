// What a kubespray user has: a checkout, a copy of its sample inventory, and a mirror that the lab's hosts reach.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'yaml';
import { packageFile } from '../../src/core/package-files.js';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { sha256, tarball } from '../cluster/artifacts/publisher.js';
import { labVariable } from '../support/lab-hosts.js';
import { mirrorLabArtifacts } from '../support/lab-mirror.js';
import { mitogenSettings } from '../support/mitogen.js';
import { routePodsByHand } from '../support/pod-routes.js';
import { serve } from '../support/registry.js';
import { scratchFiles } from '../support/scratch-files.js';
import { ansibleFolder, collectionsPath, kubesprayFolder } from './ansible.js';
import { PACKAGES, type KubesprayHosts } from './hosts.js';

/** Leaves out what needs images or programs that the lab does not have. */
const LAB_SETTINGS = {
  download_container: false,
  kube_network_plugin: 'cni',
  kube_proxy_mode: 'iptables',
  enable_nodelocaldns: false,
  enable_dns_autoscaler: false,
  resolvconf_mode: 'none',
  kubeconfig_localhost: true,
};

export type Tool = 'ansible' | 'mitogen' | 'tsprov';

/** That release's template for containerd 1.x fails under Ansible too. */
function mendedCheckout(): string {
  const checkout = scratchFiles({});
  cpSync(kubesprayFolder(), checkout, { recursive: true, verbatimSymlinks: true });
  const template = join(checkout, 'roles/container-engine/containerd/templates/config-v1.toml.j2');
  const mended = readFileSync(template, 'utf8')
    .replace(/^ *runtime_(engine|root) = .*\n/gm, '')
    .replace(/^( *)enable_unprivileged_ports/m, '$1restrict_oom_score_adj = true\n$&');
  writeFileSync(template, mended);
  return checkout;
}

/** The lab has neither crictl nor nerdctl. */
async function serveIdlePrograms(gateway: string) {
  const script = '#!/bin/sh\n';
  const archive = tarball({ crictl: script, nerdctl: script });
  const { url, stop } = await serve((_, response) => response.end(archive), gateway);
  const sum = `sha256:${sha256(archive)}`;
  const variables = {
    ...{ crictl_download_url: `${url}/crictl.tar.gz`, crictl_binary_checksum: sum },
    ...{ nerdctl_download_url: `${url}/nerdctl.tar.gz`, nerdctl_archive_checksum: sum },
  };
  return { url, variables, stop };
}

export type Site = Awaited<ReturnType<typeof kubespraySite>>;

export async function kubespraySite({ lab, architecture, groups, variables, reach }: KubesprayHosts) {
  const mirror = await mirrorLabArtifacts(labVariable(lab, 'node1'), architecture, lab.gateway);
  const idle = await serveIdlePrograms(lab.gateway);
  await reach?.([mirror.registry.url, mirror.variables.github_url, idle.url].map((url) => new URL(url).port));
  const checkout = mendedCheckout();
  const facts = scratchFiles({});
  cpSync(join(checkout, 'inventory/sample/group_vars'), join(lab.dir, 'group_vars'), { recursive: true });
  const served = Object.entries(mirror.variables).map(([name, value]) => [
    name,
    name.endsWith('_checksum') ? `sha256:${value as string}` : value,
  ]);
  const mirrors = [{ host: mirror.registry.url, capabilities: ['pull', 'resolve'], skip_verify: true }];
  const settings = {
    ...{ ...Object.fromEntries(served), ...idle.variables, ...LAB_SETTINGS, ...variables },
    containerd_registries_mirrors: ['registry.k8s.io', 'docker.io', 'localhost'].map((prefix) => ({ prefix, mirrors })),
  };
  for (const group of ['all', 'k8s_cluster'])
    writeFileSync(join(lab.dir, 'group_vars', group, 'zz-lab.yml'), stringify(settings));
  await routePodsByHand(lab);

  function listWorkers(workers: readonly string[]): void {
    const hosts = lab.hosts.filter(({ name }) => [...groups.etcd, ...groups.controlPlane, ...workers].includes(name));
    writeFileSync(lab.inventory, inventoryText(lab.dir, hosts, { ...groups, workers }));
  }
  listWorkers(groups.workers);

  const env = {
    ...process.env,
    PATH: `${process.env.PATH}:${ansibleFolder()}`,
    LANG: 'C.UTF-8',
    ANSIBLE_COLLECTIONS_PATH: collectionsPath(),
    ANSIBLE_CACHE_PLUGIN_CONNECTION: facts,
    ANSIBLE_SSH_CONTROL_PATH_DIR: scratchFiles({}),
    ANSIBLE_DISPLAY_SKIPPED_HOSTS: 'true',
    TSPROV_ANSIBLE_VERSION: '2.17.6',
  };
  const installed = JSON.stringify({ pkgs: Object.fromEntries(PACKAGES.map((name) => [name, []])) });

  function commandLine(tool: Tool, words: readonly string[]): string[] {
    const ours = [process.execPath, packageFile('dist/cli.js'), 'playbook'];
    const program = tool === 'tsprov' ? ours : [join(ansibleFolder(), 'ansible-playbook')];
    return [...program, '-i', lab.inventory, '-b', '-e', installed, ...words];
  }

  /** Runs one of kubespray's playbooks, and throws unless it succeeds. Its output can be followed in `log`. */
  async function play(tool: Tool, words: readonly string[], log = join(scratchFiles({}), 'log')) {
    const [program, ...args] = commandLine(tool, words);
    const began = performance.now();
    const strategy = tool === 'mitogen' ? mitogenSettings() : undefined;
    const child = spawn(program!, args, {
      cwd: checkout,
      env: { ...env, ...strategy },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [errors, [exitCode]] = await Promise.all([
      text(child.stderr),
      once(child, 'close'),
      pipeline(child.stdout, createWriteStream(log)),
    ]);
    const seconds = (performance.now() - began) / 1000;
    const output = readFileSync(log, 'utf8');
    if (exitCode !== 0) throw new Error(`${words[0]} failed under ${tool}:\n${output.slice(-6000)}${errors}`);
    return { output, seconds };
  }

  return { lab, groups, play, listWorkers, stop: () => mirror.stop().finally(idle.stop) };
}
