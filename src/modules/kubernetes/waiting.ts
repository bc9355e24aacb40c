import { setTimeout as sleep } from 'node:timers/promises';
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import type { ModuleContext } from '../../engine/module.js';
import { parseBoolean } from '../../values/boolean.js';
import type { Dict, Value } from '../../values/value.js';
import { textFields } from '../support/records.js';
import { fieldAt, listAt, textAt } from './fields.js';

export const waitArguments = {
  wait: { type: 'bool', default: false },
  wait_sleep: { type: 'int', default: 5 },
  wait_timeout: { type: 'int', default: 120 },
  wait_condition: { type: 'dict' },
} as const satisfies ArgumentSpecs;

export type WaitArguments = Arguments<typeof waitArguments>;

const FIRST_PAUSE_MS = 100;

function hasRolledOut(object: Dict): boolean {
  const count = (...path: string[]): number => Number(fieldAt(object, ...path) ?? 0);
  const allAre = (wanted: number, ...fields: string[]): boolean =>
    fields.every((field) => count('status', field) === wanted);
  const isSeen = count('status', 'observedGeneration') >= count('metadata', 'generation');
  const replicas = count('spec', 'replicas');
  const strategy = fieldAt(object, 'spec', 'updateStrategy');
  const updatesAll =
    textAt(strategy, 'type') !== 'OnDelete' && !Number(fieldAt(strategy, 'rollingUpdate', 'partition') ?? 0);
  switch (`${textAt(object, 'apiVersion')} ${textAt(object, 'kind')}`) {
    case 'apps/v1 Deployment':
      return isSeen && allAre(replicas, 'replicas', 'updatedReplicas', 'availableReplicas');
    case 'apps/v1 StatefulSet':
      return isSeen && allAre(replicas, 'replicas', 'readyReplicas', ...(updatesAll ? ['updatedReplicas'] : []));
    case 'apps/v1 DaemonSet':
      return (
        isSeen &&
        allAre(
          count('status', 'desiredNumberScheduled'),
          'numberReady',
          ...(updatesAll ? ['updatedNumberScheduled'] : []),
        )
      );
    case 'v1 Pod': {
      const containers = listAt(object, 'status', 'containerStatuses');
      return containers.length > 0 && containers.every((each) => fieldAt(each, 'ready') === true);
    }
    default:
      return true;
  }
}

/** Tells whether an object has the task's condition, or without one, whether its pods are ready. */
export function readiness(condition: Dict | undefined): (object: Dict) => boolean {
  const {
    type,
    status = 'True',
    reason,
  } = textFields('wait_condition', condition ?? new Map(), [], ['type', 'status', 'reason']);
  if (!type) return hasRolledOut;
  const meaning = (text: Value | undefined): boolean | undefined => parseBoolean(text);
  return (object) =>
    listAt(object, 'status', 'conditions').some(
      (each) =>
        textAt(each, 'type') === type &&
        meaning(fieldAt(each, 'status')) === meaning(status) &&
        (!reason || textAt(each, 'reason') === reason),
    );
}

/** Looks until `isDone`, at first more often than `wait_sleep`, and gives what it saw last. */
export async function lookUntil<T>(
  { emit, signal }: ModuleContext,
  { wait_sleep, wait_timeout }: Pick<WaitArguments, 'wait_sleep' | 'wait_timeout'>,
  pending: string,
  look: () => Promise<T>,
  isDone: (seen: T) => boolean,
): Promise<{ seen: T; isDone: boolean; duration: number }> {
  const start = Date.now();
  for (let pause = FIRST_PAUSE_MS; ; pause *= 2) {
    const seen = await look();
    const left = start + wait_timeout * 1000 - Date.now();
    if (isDone(seen) || left <= 0)
      return { seen, isDone: isDone(seen), duration: Math.floor((Date.now() - start) / 1000) };
    if (pause === 16 * FIRST_PAUSE_MS) emit({ type: 'waiting', pending });
    await sleep(Math.min(pause, Math.max(wait_sleep * 1000, FIRST_PAUSE_MS), left), undefined, { signal });
  }
}
