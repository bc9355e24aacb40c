import { InputError } from '../../core/errors.js';
import { isVariableName, VARIABLE_NAME_RULE } from '../../playbook/keywords.js';
import type { Loop } from '../../playbook/tree.js';
import { UndefinedVariableError } from '../../template/errors.js';
import type { Templar, TracedValue } from '../../template/templar.js';
import { parseBoolean } from '../../values/boolean.js';
import { toDict } from '../../values/plain.js';
import { pyRepr, pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { withoutTuples } from '../../values/without-tuples.js';
import { withoutOmitted } from './omitted.js';
import type { TaskRun } from './task-run.js';

export interface LoopItems {
  readonly fromHost: boolean;
  readonly loopVariable: string;
  /** The variables of each round. They also go into its result. */
  readonly rounds: readonly Dict[];
}

/** A candidate of `with_first_found` may name a variable that this host lacks. */
function withoutUndefined(templar: Templar, value: Value): Value[] {
  if (Array.isArray(value)) return [value.flatMap((item) => withoutUndefined(templar, item))];
  if (isDict(value)) {
    return [
      new Map([...value].flatMap(([key, item]) => withoutUndefined(templar, item).map((kept) => [key, kept] as const))),
    ];
  }
  try {
    return [templar.resolve(value)];
  } catch (error) {
    if (error instanceof UndefinedVariableError) return [];
    throw error;
  }
}

function itemsOf({ scope: { templar }, task }: TaskRun, { lookup, terms }: Loop): TracedValue {
  if (lookup === undefined) return templar.resolveTraced(terms);
  const asTerms = (value: Value): Value[] => (Array.isArray(value) ? value : [value]);
  if (lookup !== 'first_found') {
    const { value, fromHost } = templar.resolveTraced(terms);
    if (isDict(value) && templar.typing !== 'native' && /(^|\.)(list|indexed_items)$/.test(lookup))
      throw new InputError(`with_${lookup} expects a list`);
    return {
      value: templar.query(lookup, asTerms(value)),
      fromHost: fromHost || !/^(items|list|dict|nested|together)$/.test(lookup),
    };
  }
  const action = pyStr(task.action.written);
  const subfolder = action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files';
  const candidates = withoutUndefined(templar, terms).flatMap(asTerms);
  return { value: templar.query(lookup, candidates, new Map([['subfolder', subfolder]])), fromHost: true };
}

function extendedVariables(length: number, index: number): Dict {
  return toDict({
    ...{ index: index + 1, index0: index, first: index === 0, last: index === length - 1, length },
    ...{ revindex: length - index, revindex0: length - index - 1 },
  });
}

export function loopItems(taskRun: TaskRun, loop: Loop): LoopItems {
  const { scope, task } = taskRun;
  const { value, fromHost } = itemsOf(taskRun, loop);
  const items = withoutTuples(scope.templar.typing === 'native' ? withoutOmitted(value, scope) : value);
  if (!Array.isArray(items)) {
    throw new InputError(
      `Invalid data passed to 'loop', it requires a list, got this instead: ${pyRepr(items).slice(0, 200)}`,
      {
        position: task.position,
        fix: 'Use query() instead of lookup(), or dict2items for a mapping.',
      },
    );
  }
  const control = (name: string): Value => scope.templar.resolve(loop.control.get(name) ?? null);
  const [loopVariable, indexVariable] = [pyStr(control('loop_var') ?? 'item'), control('index_var')];
  if (!isVariableName(loopVariable)) {
    throw new InputError(`'${loopVariable}' is not a valid name for loop_var`, {
      position: task.position,
      fix: VARIABLE_NAME_RULE,
    });
  }
  const isExtended = parseBoolean(control('extended') ?? false);
  const withAllItems = parseBoolean(control('extended_allitems') ?? true) ?? true;
  const rounds = items.map((item, index) => {
    const variables: Dict = new Map<Value, Value>([
      [loopVariable, item],
      ['ansible_loop_var', loopVariable],
    ]);
    if (indexVariable !== null) variables.set(indexVariable, BigInt(index)).set('ansible_index_var', indexVariable);
    if (isExtended) {
      const extended = extendedVariables(items.length, index);
      if (index + 1 < items.length) extended.set('nextitem', items[index + 1]!);
      if (index > 0) extended.set('previtem', items[index - 1]!);
      variables.set('ansible_loop', withAllItems ? new Map([['allitems', items], ...extended]) : extended);
    }
    return variables;
  });
  return { fromHost, loopVariable, rounds };
}
