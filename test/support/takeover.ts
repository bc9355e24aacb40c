import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { packageFile } from '../../src/core/package-files.js';
import { eventually, onEveryHost } from './cluster.js';
import type { Operator } from './day-two.js';
import type { LabHosts } from './lab-hosts.js';
import { routePodsByHand } from './pod-routes.js';
import { tsprov } from './tsprov.js';

/** kubectl on a control-plane host, which works before tsprov has written a kubeconfig. */
export const kubectlOn = (lab: LabHosts, host: string, args: string) =>
  lab.output(host, `/usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf ${args}`);

/** `kubectl wait` knows only the pods that exist when it begins, so those that controllers make are asked for first. */
export const awaitSystemPods = (lab: LabHosts) =>
  eventually(async () => {
    const nodes = await kubectlOn(lab, 'node1', "get nodes -o 'jsonpath={.items[*].metadata.name}'");
    const proxies = nodes.split(' ').map((node) => `k8s-app=kube-proxy --field-selector spec.nodeName=${node}`);
    for (const selector of [...proxies, 'k8s-app=kube-dns', "'app notin (metrics-server)'"])
      await kubectlOn(lab, 'node1', `wait pods -A -l ${selector} --for condition=Ready --timeout 20s`);
  });

/** Builds the fixture's cluster on node1 and node2. The inventory then states neither versions nor a pod network. */
export async function buildWithAnotherTool(operator: Operator): Promise<void> {
  const { lab } = operator;
  operator.list({ etcd: [1], workers: [1, 2] });
  await routePodsByHand(lab);
  const playbook = packageFile('test/integration/fixtures/other-tool/site.yml');
  const { exitCode, stdout, stderr } = await tsprov(['playbook', '-i', lab.inventory, playbook]);
  assert.equal(exitCode, 0, stdout + stderr);
  const file = join(lab.dir, 'group_vars/all/lab.yml');
  const variables = Object.entries(parse(readFileSync(file, 'utf8')));
  const kept = variables.filter(([name]) => !/^((kube|etcd|containerd|runc)_version|kube_network_plugin)$/.test(name));
  writeFileSync(file, stringify(Object.fromEntries(kept)));
  // The worker's kubelet is restarted right after its join, and may register only once its API proxy runs.
  await eventually(() => kubectlOn(lab, 'node1', 'get node node2'));
  await awaitSystemPods(lab);
}

/** What a takeover must leave as it is: the processes, the CAs and keys, the configuration, and the members' IDs. */
export function identityOf(lab: LabHosts): Promise<string[]> {
  const programs =
    'etcd containerd kubelet kube-apiserver kube-controller-manager kube-scheduler kube-proxy coredns nginx';
  const files =
    `/etc/ssl/etcd/ssl/ca*.pem /etc/kubernetes/ssl/*ca.* /etc/kubernetes/ssl/s[ae]* /etc/kubernetes/manifests/*
    /etc/kubernetes/kubelet* /etc/containerd/*.* /etc/systemd/system/*.service /usr/local/bin/runc`.replace(
      /\s+/g,
      ' ',
    );
  return onEveryHost(
    lab,
    `for name in ${programs}; do echo $name $(pidof $name); done; sha256sum ${files}; grep -v INITIAL_CLUSTER /etc/etcd.env
    /usr/local/bin/etcdctl.sh member list; true`,
  );
}
