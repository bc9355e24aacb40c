import type { CodeTable } from './table.js';

export const kubernetesCodes = {
  'api-request-refused': {
    meaning: 'The API server turned a request down. The finding gives its reason.',
    fix: 'Mend that reason, such as a webhook or a policy, and run the command again.',
  },
  'apiserver-down': {
    meaning:
      'An API server has died, cannot be started or is not ready. If it has died, the finding gives its first fatal line.',
    fix: 'Mend the cause and run `apply`. The whole log is under `/var/log/pods`.',
  },
  'apiserver-etcd-unreachable': {
    meaning: "None of an API server's etcd endpoints serves a quorum read to its host, with its certificate.",
    fix: 'Mend etcd first. If etcd is healthy, open port 2379 or run `apply`, which rewrites the endpoints.',
  },
  'cluster-dns-failing': {
    meaning: 'CoreDNS has no ready pod, or a node gets no answer from its pods or its service address.',
    fix: 'Mend the finding that caused it. Otherwise look at forwarding, the pod network and kube-proxy on the nodes named.',
  },
  'encryption-unfinished': {
    meaning:
      'While encryption at rest was turned on or off, an API server lacked the key, or etcd kept an object in its old form.',
    fix: 'Change or delete the objects that it lists, and run `apply`.',
  },
  'component-down': {
    meaning:
      'The controller manager, the scheduler, a static etcd pod, or a pod of kube-proxy, DNS, the pod network or one of your add-ons keeps failing.',
    fix: 'Mend what its log line says, and run `apply`.',
  },
  'drain-blocked': {
    meaning:
      "A node's pods cannot leave it: a disruption budget forbids it, or they did not end within `drain_timeout`.",
    fix: 'Add a replica or loosen the budget, and run the same command again.',
  },
  'pod-sandbox-failing': {
    meaning:
      "A system pod gets no sandbox, mostly because the pod network's plugin fails. The message is the runtime's.",
    fix: 'Mend that cause and run `apply`.',
  },
  'node-unlisted': {
    meaning: 'A warning: Kubernetes has a node that the inventory does not list. It is left alone.',
    fix: 'List its host again, or take it out with `remove-node`.',
  },
  'image-unavailable': {
    meaning: 'A node cannot pull the image of a system pod, or `bundle` cannot pull an image.',
    fix: 'Give it a route to the registry, name a mirror, or list the image in `tsprov_image_archives`.',
  },
  'node-not-ready': {
    meaning:
      'A node is not Ready, or has a kubelet but is not registered. It is a warning while a pod network of your own is still to be installed.',
    fix: 'Mend the finding that caused it. If there is none, read `journalctl -u kubelet` there.',
  },
  'partial-bootstrap': {
    meaning:
      'An installation stopped halfway. A host that was added to the inventory of a running cluster gives a warning; bare hosts, and etcd without Kubernetes, give nothing.',
    fix: 'Run `apply`, which goes on from there.',
  },
  'unit-failed': {
    meaning: 'etcd, containerd or the kubelet is stopped or has died. The finding gives its first fatal log line.',
    fix: 'Mend that cause and run `apply`.',
  },
} satisfies CodeTable;
