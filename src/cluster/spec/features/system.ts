// Settings of a host's system, which Kubernetes does not read.
import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { items } from '../records.js';

const timeServer = kind.matching(/^[\w.:-]+( [\w.-]+)*$/, 'a server and its options, such as ntp.example.org iburst');
const searchDomain = kind.matching(/^[\w-]+(\.[\w-]+)*\.?$/, 'a domain such as example.org');

export const systemVariables = {
  ntp_enabled: setting(kind.flag, false, 'Run chrony, or the ntpd that the host has'),
  ntp_manage_config: setting(kind.flag, false, "Have it ask `ntp_servers` in place of the system's own"),
  ntp_servers: setting(
    kind.listOf(timeServer),
    [0, 1, 2, 3].map((index) => `${index}.pool.ntp.org iburst`),
    'Time servers, with their options',
  ),
  ntp_timezone: optional(kind.matching(/^[\w+-]+(\/[\w+-]+)*$/, 'a time zone such as Etc/UTC'), "The host's time zone"),
  resolvconf_mode: setting(
    kind.word,
    'host_resolvconf',
    'Any other value turns the next two off. In no mode do hosts resolve the names of Services',
  ),
  searchdomains: setting(items(searchDomain), [], 'More search domains for the host and its pods'),
  nameservers: setting(items(kind.ipAddress()), [], 'More resolvers for the host, before its own'),
};
