// The least that a fresh cluster can cost: its own programs' start, with every file and image already in place.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/package-files.js';
import type { Lab } from '../../src/lab/index.js';
import { sh } from '../../src/transport/command.js';
import { onEveryHost } from '../support/cluster.js';

const KUBECTL = 'kubectl --kubeconfig /etc/kubernetes/super-admin.conf -n kube-system';
const DNS = 'sa/coredns cm/coredns svc/kube-dns deploy/coredns {clusterrole,clusterrolebinding}/system:coredns';

async function saveAddOns(lab: Lab): Promise<void> {
  const list = JSON.parse(await lab.output('node1', `bash -c '${KUBECTL} get ${DNS} -o json'`));
  for (const item of list.items) item.metadata = { ...item.metadata, resourceVersion: undefined, uid: undefined };
  await lab.output('node1', sh`printf %s ${JSON.stringify(list)} > /root/dns.json`.text);
  await lab.output(
    'node1',
    `{ cat /etc/kubernetes/kubeadm-config.yaml; echo ---
      ${KUBECTL} get cm/kube-proxy -o 'jsonpath={.data.config\\.conf}'; } > /root/kubeadm.yaml`,
  );
}

async function forgetCluster(lab: Lab): Promise<void> {
  await onEveryHost(lab, readFileSync(packageFile('roles/reset/files/stop-node.sh'), 'utf8'));
  // A kubelet that starts waits some seconds for each dead container that containerd still lists.
  await onEveryHost(
    lab,
    `set -e; systemctl kill -s KILL etcd; systemctl stop etcd
    rm -rf /var/lib/etcd/member /etc/kubernetes/manifests/kube-*
    sed -i '/^ETCD_INITIAL_CLUSTER_STATE/d' /etc/etcd.env
    systemctl start containerd
    ctr -n k8s.io containers ls -q | xargs -r ctr -n k8s.io containers rm
    systemctl restart containerd pod-bridge`,
  );
}

/** Takes the cluster that `apply` has built on three hosts, and destroys it. */
export async function clusterFloorSeconds(lab: Lab): Promise<number> {
  await saveAddOns(lab);
  await forgetCluster(lab);
  const began = performance.now();
  await onEveryHost(lab, 'systemctl start etcd');
  await lab.output(
    'node1',
    `set -e; kubeadm init phase control-plane all --config /root/kubeadm.yaml; systemctl start kubelet
    timeout 120 sh -c 'until ${KUBECTL} get --raw /readyz; do sleep 0.5; done'`,
  );
  await onEveryHost(lab, 'systemctl start kubelet');
  await lab.output(
    'node1',
    `set -e; kubeadm init phase addon kube-proxy --config /root/kubeadm.yaml
    timeout 120 sh -c 'until ${KUBECTL} get node/node2 node/node3; do sleep 0.5; done'
    ${KUBECTL} create -f /root/dns.json
    ${KUBECTL} rollout status --timeout 120s deploy/coredns; ${KUBECTL} rollout status --timeout 120s ds/kube-proxy
    ${KUBECTL} wait --for condition=Ready --timeout 120s node/node1 node/node2 node/node3`,
  );
  return (performance.now() - began) / 1000;
}
