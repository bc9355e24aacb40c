import { ProgramCache } from './program-cache.js';
import type { TemplateEnvironment } from './templar.js';

/** What the Templars of one environment have in common. */
export interface SharedState {
  readonly programs: ProgramCache;
  /** Results of `to_json` and its kin that were stored as variables: they stay text when they are used again. */
  readonly storedTexts: Set<string>;
}

const states = new WeakMap<TemplateEnvironment, SharedState>();

export function sharedStateOf(environment: TemplateEnvironment): SharedState {
  let state = states.get(environment);
  if (!state) {
    state = { programs: new ProgramCache(environment.extensions), storedTexts: new Set() };
    states.set(environment, state);
  }
  return state;
}
