import type { PlainRecord } from '../../values/plain.js';
import type { Questions, Survey } from './survey.js';

/** One of Ansible's fact subsets: what to ask a host, and how to read the answers. */
export interface Collector extends Questions {
  /** The names that select it in `gather_subset`, its own first. */
  readonly names: readonly [string, ...string[]];
  /** Whether it belongs to `min`. */
  readonly minimal?: boolean;
  /** It reads /proc or /sys, so its facts stay undefined on other systems. */
  readonly linuxOnly?: boolean;
  /** Subsets that come with it. */
  readonly needs?: readonly string[];
  /** Facts without their `ansible_` prefix. `earlier` has those of the subsets that it needs. */
  collect(survey: Survey, earlier: PlainRecord): PlainRecord;
}
