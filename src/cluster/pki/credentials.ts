import type { Change } from '../hosts/change.js';
import type { ClusterHost } from '../hosts/cluster.js';
import type { HostFile } from '../hosts/write.js';
import type { PairPaths } from '../spec/layout.js';
import type { KeyPair, LeafProfile } from './certificates.js';
import type { KeyType } from './keys.js';
import type { LeafDemands } from './inspect.js';

/** How a leaf is kept on its host. */
export interface LeafStorage {
  /** The files to read; the first names the leaf in messages. */
  readonly paths: readonly [string, ...string[]];
  read(files: ReadonlyMap<string, string>): Partial<KeyPair>;
  /** The files that should exist. `isNew` tells a pair that was just issued from the one that was read. */
  write(pair: KeyPair, authorityBundle: string, isNew: boolean, found: ReadonlyMap<string, string>): HostFile[];
}

export interface Leaf {
  readonly host: ClusterHost;
  readonly profile: LeafProfile;
  readonly storage: LeafStorage;
  /** Where the user's folder would have a finished one. */
  readonly supplied: PairPaths;
  /** Set where the leaf has its rights by name, and an earlier one may have had them from a group. */
  readonly groupGoes?: 'now' | 'at-renewal';
}

export type DomainName = 'etcd' | 'kubernetes' | 'front-proxy';

/** A CA with everything that it signs. */
export interface TrustDomain {
  readonly name: DomainName;
  readonly label: string;
  readonly commonName: string;
  readonly days: number;
  readonly keyType: KeyType;
  readonly paths: PairPaths;
  /** For a program that signs, and refuses a file with several certificates: a file with only the one. */
  readonly signerAlone?: string;
  /** The user's folder on the controller, and the CA's place in it. */
  readonly folder: string | undefined;
  readonly supplied: PairPaths;
  /** They hold the CA's key. */
  readonly signers: readonly ClusterHost[];
  /** They hold its certificate; the signers are among them. */
  readonly trusters: readonly ClusterHost[];
  readonly leaves: readonly Leaf[];
  /** Hosts that would break if the CA were replaced. Asked only when no host has one. */
  dependants(): Promise<readonly string[]>;
  /** What has to precede a new leaf that has its rights by name. Undefined while that cannot be done. */
  inspectRightsByName?(): Promise<Change | undefined>;
}

/** tsprov adds a few names for convenience, which others leave out with no harm. */
export function dialledNames({ host, profile }: Leaf): string[] {
  const planned = [host.addresses.access.value, host.addresses.etcd.value];
  const spare = ['localhost', '::1', host.name.toLowerCase(), host.nodeName, host.addresses.binds[1]?.value];
  return profile.names.filter((name) => planned.includes(name) || !spare.includes(name));
}

/** What a certificate that tsprov cannot replace must have, for the cluster to work at all. */
export function leastDemands(leaf: Leaf): LeafDemands {
  const { usage, isIdentity, commonName, organization } = leaf.profile;
  return { names: dialledNames(leaf), usage, days: 0, ...(isIdentity ? { commonName, organization } : {}) };
}

export function pairFiles(paths: PairPaths, { certificate, key }: KeyPair): HostFile[] {
  // The certificate comes last: once it is there, so is its key.
  return [
    { path: paths.key, content: key, mode: '0600' },
    { path: paths.certificate, content: certificate, mode: '0644' },
  ];
}

export function pairStorage(paths: PairPaths): LeafStorage {
  return {
    paths: [paths.certificate, paths.key],
    read: (files) => ({ certificate: files.get(paths.certificate), key: files.get(paths.key) }),
    write: (pair) => pairFiles(paths, pair),
  };
}
