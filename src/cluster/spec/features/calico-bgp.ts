import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { items, record } from '../records.js';

const peer = record(
  { router_id: kind.ipAddress(), as: kind.autonomousSystem },
  {
    name: kind.dnsName,
    scope: kind.oneOf('node', 'global'),
    sourceaddress: kind.oneOf('UseNodeIP', 'None'),
    filters: items(kind.dnsName),
    numallowedlocalasnumbers: kind.integer(0),
  },
);

export const calicoBgpVariables = {
  global_as_num: setting(kind.autonomousSystem, 64512, "The AS number of Calico's nodes"),
  calico_no_global_as_num: setting(kind.flag, false, 'Pass over `global_as_num`'),
  calico_advertise_cluster_ips: setting(kind.flag, false, 'Announce the service range by BGP'),
  calico_advertise_service_external_ips: setting(
    items(kind.anyRange),
    [],
    "Ranges of Services' external addresses to announce",
  ),
  calico_advertise_service_loadbalancer_ips: setting(items(kind.anyRange), [], "The same of load balancers' addresses"),
};

export const calicoPeerVariables = {
  peer_with_router: setting(kind.flag, false, 'Have Calico on this node talk BGP with `peers`'),
  peers: setting(items(peer), [], 'Its routers: `router_id` and `as`, and `scope: global` for one of every node'),
  local_as: optional(kind.autonomousSystem, "This node's own AS number, in place of `global_as_num`"),
};
