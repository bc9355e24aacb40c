import { resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import type { ActivitySink } from '../core/events.js';
import type { DebianSuite } from './image/debian.js';
import type { Route } from './route.js';

export const hostKinds = ['ssh', 'systemd', 'node'] as const;

/** `ssh` runs sshd and sudo, `systemd` also an init, and `node` can also run containerd and a kubelet. */
export type HostKind = (typeof hostKinds)[number];

export interface ExtraNetwork {
  readonly name: string;
  /** The hosts that join it; all of them by default. */
  readonly hosts?: readonly string[];
}

/** The inventory's groups, by host name. */
export interface LabGroups {
  readonly controlPlane: readonly string[];
  readonly workers: readonly string[];
  readonly etcd: readonly string[];
}

/** What a lab is made of. */
export interface LabShape {
  readonly nodes: number;
  readonly kind: HostKind;
  /** Adds Python, which only Ansible needs. */
  readonly python: boolean;
  /** More Debian packages for the hosts' image. Each different list builds an image of its own. */
  readonly packages: readonly string[];
  /** Gives every host an IPv6 address on each of its networks. */
  readonly ipv6: boolean;
  readonly networks: readonly ExtraNetwork[];
  readonly groups: LabGroups;
  /** Left out, these are the newest that the lab can get. */
  readonly kubeVersion?: string | undefined;
  readonly etcdVersion?: string | undefined;
}

/** Hosts of another make than the usual one. */
export interface ImageVariant {
  readonly suite: DebianSuite;
  /** A shell script that runs in the image, after the lab's own. */
  readonly setup: string;
}

export interface LabContext {
  readonly emit?: ActivitySink | undefined;
  readonly signal?: AbortSignal | undefined;
}

export type ShapeOptions = Partial<Omit<LabShape, 'groups'>> & {
  readonly groups?: Partial<LabGroups>;
  /** The first so many hosts, unless `groups` names them. */
  readonly controlPlanes?: number | undefined;
};

export interface LabOptions extends ShapeOptions, LabContext {
  /** Where the inventory, the keys and ssh_config go. It names the lab. */
  readonly dir: string;
  /** Reaches the hosts through ports on 127.0.0.1. The default, where the engine's networks are out of reach. */
  readonly publishPorts?: boolean;
  /** The lab belongs to this process. Should the process die first, the next lab to start removes it. */
  readonly temporary?: boolean;
  /** The hosts start with the cluster's programs and images, from a cache. */
  readonly preloaded?: boolean;
  /** Chosen by `chooseRoute` if left out. */
  readonly route?: Route;
  /** For the tests, which alone run other hosts than Debian 12. */
  readonly variant?: ImageVariant;
}

/** Kubernetes nodes share this machine's kernel, and many of them can exhaust it. */
const maximumNodes: Record<HostKind, number> = { ssh: 200, systemd: 200, node: 4 };

export function hostNames(nodes: number): string[] {
  return Array.from({ length: nodes }, (_, index) => `node${index + 1}`);
}

export function labShape(options: ShapeOptions): LabShape {
  const { nodes = 3, kind = 'node', python = false, ipv6 = false, networks = [] } = options;
  if (!hostKinds.includes(kind)) {
    throw new InputError(`there is no kind of host called '${kind}'`, { fix: `use one of ${hostKinds.join(', ')}` });
  }
  if (!Number.isInteger(nodes) || nodes < 1 || nodes > maximumNodes[kind]) {
    throw new InputError(`a lab of kind '${kind}' has from 1 to ${maximumNodes[kind]} hosts, not ${nodes}`, {
      fix: `choose a number in that range; kinds 'ssh' and 'systemd' allow ${maximumNodes.ssh}`,
    });
  }
  const { controlPlanes = 1 } = options;
  if (!Number.isInteger(controlPlanes) || controlPlanes < 1 || controlPlanes > nodes) {
    throw new InputError(`a lab of ${nodes} has from 1 to ${nodes} control-plane hosts, not ${controlPlanes}`, {
      fix: 'choose a number in that range, or more hosts',
    });
  }
  const packages = [...new Set(options.packages)].sort();
  packages.forEach(checkPackageName);
  checkNetworks(networks, hostNames(nodes));
  const groups = labGroups(hostNames(nodes), { controlPlane: hostNames(controlPlanes), ...options.groups });
  const [kubeVersion, etcdVersion] = [options.kubeVersion, options.etcdVersion].map(plainVersion);
  return { nodes, kind, python, packages, ipv6, networks, groups, kubeVersion, etcdVersion };
}

/** Unless told otherwise: node1 is the control plane, the others work, and the first three (or one) run etcd. */
export function labGroups(hosts: readonly string[], chosen: Partial<LabGroups> = {}): LabGroups {
  const { controlPlane = hosts.slice(0, 1), etcd = hosts.slice(0, hosts.length >= 3 ? 3 : 1) } = chosen;
  const others = hosts.filter((host) => !controlPlane.includes(host));
  const { workers = others.length > 0 ? others : hosts } = chosen;
  checkHosts([...controlPlane, ...workers, ...etcd], hosts);
  return { controlPlane, workers, etcd };
}

function plainVersion(version: string | undefined): string | undefined {
  if (version === undefined || /^v?\d+\.\d+\.\d+$/.test(version)) return version?.replace(/^v/, '');
  throw new InputError(`'${version}' is not a full version`, { fix: 'give three numbers, such as 1.33.4' });
}

function checkPackageName(name: string): void {
  if (/^[a-z0-9][a-z0-9+.-]+$/.test(name)) return;
  throw new InputError(`'${name}' is not the name of a Debian package`, { fix: 'give plain names, such as rsync' });
}

function checkNetworks(networks: readonly ExtraNetwork[], known: readonly string[]): void {
  const taken = new Set(['main']);
  for (const { name, hosts = [] } of networks) {
    if (!/^[a-z][a-z0-9-]*$/.test(name) || taken.has(name)) {
      throw new InputError(`'${name}' cannot name an extra network`, {
        fix: "give each network its own name, other than 'main', in lower-case letters, digits and hyphens",
      });
    }
    taken.add(name);
    checkHosts(hosts, known);
  }
}

function checkHosts(hosts: readonly string[], known: readonly string[]): void {
  const unknown = hosts.find((host) => !known.includes(host));
  if (unknown !== undefined) throw unknownHost(unknown, known);
}

export function unknownHost(name: string, known: readonly string[]): InputError {
  return new InputError(`the lab has no host called '${name}'`, { fix: `use one of ${known.join(', ')}` });
}

/** The folder's path goes into ssh_config and the inventory, which would expand these characters. */
export function labDirectory(dir: string): string {
  const path = resolve(dir);
  if (!/["\\%$\n]|\{[{#]/.test(path)) return path;
  throw new InputError(`OpenSSH or Ansible would misread the path ${path}`, {
    fix: 'choose a folder whose path has none of " \\ % $ {{ {# or a line break',
  });
}
