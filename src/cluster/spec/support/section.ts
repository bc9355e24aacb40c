import type { Json } from '../../../values/plain.js';

/** Kubespray variables that tsprov does not read, for one reason. */
export interface Section {
  /** The reason, and what to do instead. */
  readonly advice: string;
  /** Variables that ask for nothing while they are empty or false. */
  readonly names?: readonly string[];
  /**
   * The others, each with the values that kubespray's releases have had as default. The list is empty where a default
   * too may ask for something else than tsprov builds; AS_BUILT then has the value that does not.
   */
  readonly defaults?: Readonly<Record<string, readonly Json[]>>;
  /** Whether an empty string turns something off, where elsewhere it means unset. */
  readonly isEmptyARequest?: boolean;
  /** Whole families of variables. A name that is listed anywhere comes first. */
  readonly pattern?: RegExp;
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function namesIn({ names = [], defaults = {} }: Section): string[] {
  return [...names, ...Object.keys(defaults)];
}
