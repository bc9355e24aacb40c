import { isMapping, isTruthy, type Mapping } from '../../../values/compare.js';
import { wrongType } from '../../filters/ansible/arguments.js';
import { defineTest, type Test } from '../../plugins.js';

function resultTest(holds: (result: Mapping) => boolean): Test {
  return defineTest({}, (input) =>
    isMapping(input) ? holds(input) : wrongType(input, 'the registered result of a task'),
  );
}

function flag(result: Mapping, key: string, whenAbsent = false): boolean {
  const value = result.get(key);
  return value === undefined ? whenAbsent : isTruthy(value);
}

const failed = resultTest((result) => flag(result, 'failed'));
const succeeded = resultTest((result) => !flag(result, 'failed'));
const skipped = resultTest((result) => flag(result, 'skipped'));
const changed = resultTest((result) => {
  const items = result.get('results');
  return flag(
    result,
    'changed',
    Array.isArray(items) && items.some((item) => isMapping(item) && flag(item, 'changed')),
  );
});

export const resultTests: Record<string, Test> = {
  failed,
  failure: failed,
  succeeded,
  success: succeeded,
  successful: succeeded,
  skipped,
  skip: skipped,
  changed,
  change: changed,
  unreachable: resultTest((result) => flag(result, 'unreachable')),
  reachable: resultTest((result) => !flag(result, 'unreachable')),
  timedout: resultTest((result) => flag(result, 'timedout')),
  // A task that was not run in the background has both started and finished.
  started: resultTest((result) => flag(result, 'started', true)),
  finished: resultTest((result) => flag(result, 'finished', true)),
};
