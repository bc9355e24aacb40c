import type { Inspection } from '../../engine/module.js';
import type { Command } from '../../transport/command.js';
import type { PlainRecord } from '../../values/plain.js';
import { runSteps } from './system-tools.js';

/** One inspection out of several, whose changes are made in this order. */
export function combine(result: PlainRecord, parts: readonly (Inspection | undefined)[]): Inspection {
  const changes = parts.flatMap((part) => (part?.apply ? [part.apply] : []));
  if (changes.length === 0) return { result };
  return {
    result,
    diffs: parts.flatMap((part) => part?.diffs ?? []),
    async apply(host) {
      const returned: PlainRecord = {};
      for (const change of changes) Object.assign(returned, await change(host));
      return { ...returned, changed: true };
    },
  };
}

/** The change that consists of these commands, or none if they are all undefined. */
export function byRunning(...steps: readonly (Command | undefined)[]): Inspection {
  if (steps.every((step) => step === undefined)) return {};
  return {
    async apply(host) {
      await runSteps(host, steps);
    },
  };
}
