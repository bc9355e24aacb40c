import type { Dict } from '../../values/value.js';

/** What a host had before tsprov came, and goes on having. The takeover's reader fills it in. */
export interface Kept {
  /** The values that run, for the variables that the inventory leaves unset. */
  readonly values: Dict;
  /** The programs that tsprov did not install, by file name, each with the version that it prints, if it was asked. */
  readonly programs: ReadonlyMap<string, string | undefined>;
  /** The paths of the units' drop-ins that are part of the cluster. */
  readonly dropIns: readonly string[];
  /** Lines of its peers' /etc/hosts that it needs too. */
  readonly hostsLines: readonly string[];
  /** Who may have access to its keys. */
  readonly keyAccess: KeyAccess;
}

export type KeyAccess = 'root' | 'owner-and-group';

export const NOTHING_KEPT: Kept = {
  values: new Map(),
  programs: new Map(),
  dropIns: [],
  hostsLines: [],
  keyAccess: 'root',
};
