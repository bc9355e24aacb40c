import type { HostFile } from '../hosts/write.js';
import type { PairPaths } from '../layout.js';
import type { ClusterHost } from '../cluster.js';
import type { KeyPair, KeyType, LeafProfile } from './certificates.js';

/** How a leaf is kept on its host. */
export interface LeafStorage {
  /** The files to read; the first names the leaf in messages. */
  readonly paths: readonly [string, ...string[]];
  read(files: ReadonlyMap<string, string>): Partial<KeyPair>;
  /** The files that should exist. `isNew` tells a pair that was just issued from the one that was read. */
  write(pair: KeyPair, authorityBundle: string, isNew: boolean): HostFile[];
}

export interface Leaf {
  readonly host: ClusterHost;
  readonly profile: LeafProfile;
  readonly storage: LeafStorage;
}

/** A CA with everything that it signs. */
export interface TrustDomain {
  readonly label: string;
  readonly commonName: string;
  readonly days: number;
  readonly keyType: KeyType;
  readonly paths: PairPaths;
  /** They hold the CA's key. */
  readonly signers: readonly ClusterHost[];
  /** They hold its certificate; the signers are among them. */
  readonly trusters: readonly ClusterHost[];
  readonly leaves: readonly Leaf[];
  /** Hosts that would break if the CA were replaced. Asked only when no host has one. */
  dependants(): Promise<readonly string[]>;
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
