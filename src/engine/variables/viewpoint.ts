import type { Dict } from '../../values/value.js';
import type { PlayContents, TaskContext } from '../../playbook/tree.js';
import type { PlaybookOptions } from '../run.js';
import type { RunState } from '../state.js';
import type { HostStore } from './host-store.js';

/** The play that variables are read in. Its host lists are asked for only when a template names them. */
export interface PlayView {
  readonly contents: PlayContents;
  readonly prompted?: Dict;
  /** Magic variables such as `ansible_play_hosts`. */
  readonly magic?: Readonly<Record<string, () => string | string[]>>;
}

/** From where variables are looked at. Whatever is left out has no say. */
export interface Viewpoint {
  readonly run: RunState;
  readonly store: HostStore;
  readonly options: PlaybookOptions;
  /** For the playbook's group_vars and host_vars. */
  readonly playbookDir?: string | undefined;
  readonly host?: string | undefined;
  readonly delegate?: string | undefined;
  /** Set where `host` is a delegate. Ansible leaves `inventory_hostname` that of the task's own host. */
  readonly delegatedFrom?: string | undefined;
  readonly play?: PlayView | undefined;
  readonly context?: TaskContext | undefined;
  /** The values are kept as variables, so what `hostvars` cannot resolve by itself is resolved from here. */
  readonly isStoring?: boolean;
  readonly defaults?: Dict | undefined;
  /** On top of everything: a loop's variables, and the result that `until` and `failed_when` judge. */
  readonly locals?: readonly Layer[] | undefined;
}

export interface Layer {
  readonly values: Dict;
  /** Whether a value may hold text from a host; by default none does. */
  readonly isFromHost?: (name: string) => boolean;
}

export function hostLayer(values: Dict, fromHost: boolean = true): Layer {
  return { values, isFromHost: () => fromHost };
}
