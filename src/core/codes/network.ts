import type { CodeTable } from './table.js';

const OPEN_IT =
  "Run the commands that the finding prints, or set `tsprov_open_firewall: true`. If it names no rule, it says what it could not see, such as a cloud's network.";

export const networkCodes = {
  'access-ip-unreachable': {
    meaning:
      'An address that others dial, such as `access_ip`, does not lead to the address that the host listens on, from its peers or from the host itself.',
    fix: 'Drop the variable if the hosts reach each other directly, or forward the ports to the host, also for the host itself.',
  },
  'address-ambiguous': {
    meaning: '`ip` or `ip6` is not set, and the host does not have exactly one address that its peers reach.',
    fix: 'Set `ip` or `ip6` to one of the addresses listed.',
  },
  'api-endpoint-unreachable': {
    meaning:
      "Nodes cannot reach an API server's port, or the balancer. A balancer that takes connections but has no backend is only a warning until the API servers are installed.",
    fix: 'Open the port as the finding says, or make the balancer resolve and forward to every control-plane host.',
  },
  'etcd-client-port-blocked': {
    meaning: "A control-plane host, or the member itself, cannot reach a member's port 2379.",
    fix: OPEN_IT,
  },
  'forwarding-blocked': { meaning: "A node's firewall would not forward the packets of pods.", fix: OPEN_IT },
  'ipv6-unsupported-path': {
    meaning: 'A host has no address or no route in an address family that the cluster uses.',
    fix: 'Give it one, or set `ipv4_stack` and `ipv6_stack` to what all hosts have.',
  },
  'kubelet-port-blocked': {
    meaning: "An API server cannot reach a kubelet's port 10250, which `kubectl logs` and `exec` need.",
    fix: OPEN_IT,
  },
  'mtu-black-hole': {
    meaning: 'Connections to or from a host open, but full-sized packets are lost without notice.',
    fix: 'Lower the interface\'s MTU to what the path carries, or let ICMP\'s "packet too big" through.',
  },
  'service-range-unrouted': {
    meaning:
      "A node has no route that covers the service range, so its connections fail before kube-proxy's rules see them.",
    fix: 'Give it a default route, or a route for that range through any of its interfaces.',
  },
  'nodes-not-on-one-link': {
    meaning:
      "The `bridge` network and Flannel's `host-gw` route from node to node, and a router stands between some nodes.",
    fix: 'Put the nodes in one subnet, or use Calico or Flannel with VXLAN.',
  },
  'peer-name-unresolvable': {
    meaning: 'A host cannot resolve the name that another is dialled by, or gets an address that does not lead there.',
    fix: 'Add the name to DNS or `/etc/hosts`, or use an address. etcd keeps trying, and needs no restart.',
  },
  'peer-port-blocked': { meaning: "etcd members cannot reach each other's port 2380.", fix: OPEN_IT },
  'peer-source-rewritten': {
    meaning: "NAT changes a member's source address to one that is not in its certificate, so its peers refuse it.",
    fix: 'Exempt traffic between the members from NAT, or add the address to `etcd_cert_alt_ips`.',
  },
  'pod-network-blocked': {
    meaning:
      "Nodes cannot reach each other with the pod network's VXLAN, WireGuard, BGP or IP in IP, or pods cannot reach the API server on their own node.",
    fix: OPEN_IT,
  },
  'proxy-intercepts-cluster': {
    meaning:
      'etcd or the kubelet would send its connections to an HTTPS proxy. A proxy that only a login or downloads use is a warning.',
    fix: "Add the cluster's addresses to `no_proxy` where the finding says.",
  },
} satisfies CodeTable;
