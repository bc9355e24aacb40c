import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** A `hosts.yaml` as kubespray's users write it, for commands that log in nowhere. */
export function writeClusterInventory(folder: string, count: number): string {
  const names = Array.from({ length: count }, (_, index) => `node${index + 1}`);
  const hosts = names.map((name, index) => {
    const address = `10.0.${Math.floor(index / 250)}.${(index % 250) + 1}`;
    return [name, { ansible_host: address, ip: address, access_ip: address }];
  });
  const group = (members: string[]) => ({ hosts: Object.fromEntries(members.map((name) => [name, null])) });
  const all = {
    hosts: Object.fromEntries(hosts),
    vars: { kube_pods_subnet: '10.128.0.0/10' },
    children: {
      kube_control_plane: group(names.slice(0, 3)),
      etcd: group(names.slice(0, 3)),
      kube_node: group(names),
      k8s_cluster: { children: { kube_control_plane: null, kube_node: null } },
    },
  };
  const path = join(folder, `hosts-${count}.yaml`);
  writeFileSync(path, stringify({ all }, { nullStr: '' }));
  return path;
}
