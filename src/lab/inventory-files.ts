import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { quote } from '../transport/command.js';
import type { GroupVariables, Variables } from './group-variables.js';
import { hostKeyFile, keyPairAt, loginKeyFile } from './keys.js';
import type { LabGroups } from './options.js';
import type { LabHost } from './record.js';

export type InventoryHost = Pick<LabHost, 'name' | 'address' | 'address6' | 'ssh'>;

/** The files that a lab writes, and so may overwrite. */
export const inventoryFiles = [
  'hosts.yaml',
  'ssh_config',
  'known_hosts',
  'group_vars/all/lab.yml',
  'group_vars/all/containers.yml',
];

function yamlText(comment: string, data: unknown): string {
  return `# ${comment}\n${stringify(data, { version: '1.1', nullStr: '', lineWidth: 0, aliasDuplicateObjects: false })}`;
}

function group(hosts: readonly string[]): object {
  return { hosts: Object.fromEntries(hosts.map((name) => [name, null])) };
}

function hostVariables({ address, address6, ssh }: InventoryHost): Variables {
  return {
    ansible_host: ssh.address,
    ansible_port: ssh.port === 22 ? undefined : ssh.port,
    ip: address,
    ip6: address6,
  };
}

export function inventoryText(dir: string, hosts: readonly InventoryHost[], groups: LabGroups): string {
  const all = {
    hosts: Object.fromEntries(hosts.map((host) => [host.name, hostVariables(host)])),
    vars: {
      ansible_user: 'ops',
      ansible_ssh_private_key_file: loginKeyFile(dir),
      ansible_ssh_common_args: `-o ${knownHostsOption(dir)} -o IdentitiesOnly=yes`,
    },
    children: {
      kube_control_plane: group(groups.controlPlane),
      kube_node: group(groups.workers),
      etcd: group(groups.etcd),
      k8s_cluster: { children: { kube_control_plane: null, kube_node: null } },
    },
  };
  return yamlText('Throwaway hosts, written by `tsprov lab up`.', { all });
}

/** A path with blanks is quoted twice: for the shell words of the variable, and for ssh, which takes a list. */
function knownHostsOption(dir: string): string {
  const file = join(dir, 'known_hosts');
  return quote(file) === file ? `UserKnownHostsFile=${file}` : quote(`UserKnownHostsFile="${file}"`);
}

function sshConfigText(dir: string, hosts: readonly InventoryHost[]): string {
  const entries = hosts.map(({ name, ssh }) => `Host ${name}\n  HostName ${ssh.address}\n  Port ${ssh.port}\n`);
  const common = [
    'User ops',
    `IdentityFile "${loginKeyFile(dir)}"`,
    'IdentitiesOnly yes',
    `UserKnownHostsFile "${join(dir, 'known_hosts')}"`,
    'StrictHostKeyChecking yes',
    'BatchMode yes',
  ];
  return `${entries.join('')}Host *\n  ${common.join('\n  ')}\n`;
}

async function knownHostsLine(dir: string, { name, ssh }: InventoryHost): Promise<string> {
  const { publicKey } = await keyPairAt(hostKeyFile(dir, name));
  return `${ssh.port === 22 ? ssh.address : `[${ssh.address}]:${ssh.port}`},${name} ${publicKey}`;
}

/** Writes hosts.yaml, group_vars, ssh_config and known_hosts. Their paths are absolute, so they work from anywhere. */
export async function writeInventory(
  dir: string,
  hosts: readonly InventoryHost[],
  groups: LabGroups,
  variables: GroupVariables,
): Promise<void> {
  const groupVars = join(dir, 'group_vars', 'all');
  await mkdir(groupVars, { recursive: true });
  await writeFile(join(dir, 'hosts.yaml'), inventoryText(dir, hosts, groups));
  await writeFile(join(dir, 'ssh_config'), sshConfigText(dir, hosts));
  await writeFile(join(dir, 'known_hosts'), await Promise.all(hosts.map((host) => knownHostsLine(dir, host))));
  await writeFile(join(groupVars, 'lab.yml'), yamlText('What the lab installs, and from where.', variables.lab));

  const containersFile = join(groupVars, 'containers.yml');
  if (!variables.containers) return rm(containersFile, { force: true });
  await writeFile(containersFile, yamlText('Only hosts that are containers need these.', variables.containers));
}
