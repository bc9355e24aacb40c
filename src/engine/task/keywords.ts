import { InputError } from '../../core/errors.js';
import { asList } from '../../playbook/fields.js';
import type { InheritedKeyword } from '../../playbook/keywords.js';
import type { Condition, Task } from '../../playbook/tree.js';
import { parseBoolean } from '../../values/boolean.js';
import { pyRepr, pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import type { VariableScope } from '../variables/scope.js';

/** A task's keywords, resolved for one host and item. Each is undefined where it is unset. */
export class Keywords {
  constructor(
    private readonly task: Task,
    private readonly scope: VariableScope,
  ) {}

  value(keyword: InheritedKeyword): Value | undefined {
    const { keywords, hiddenKeywords } = this.task.context;
    const nearest = keywords.get(keyword);
    if (nearest === undefined) return undefined;
    for (const written of [nearest, ...(hiddenKeywords.get(keyword) ?? [])]) {
      const value = this.scope.templar.resolve(written);
      if (value !== this.scope.viewpoint.run.omit) return value ?? undefined;
    }
    return undefined;
  }

  text(keyword: InheritedKeyword): string | undefined {
    const value = this.value(keyword);
    return value === undefined || value === '' ? undefined : pyStr(value);
  }

  list(keyword: InheritedKeyword): string[] {
    return asList(this.value(keyword)).map(pyStr);
  }

  flag(keyword: InheritedKeyword): boolean | undefined {
    const value = this.value(keyword);
    return value === undefined ? undefined : (parseBoolean(value) ?? this.refuse(keyword, value, 'boolean'));
  }

  /** For an inherited keyword, or for the given value of one of the task's own. */
  number(keyword: string, written?: Value): number | undefined {
    const value = written === undefined ? this.value(keyword as InheritedKeyword) : this.resolve(written);
    if (value === undefined) return undefined;
    const parsed = Number(pyStr(value));
    return Number.isFinite(parsed) ? parsed : this.refuse(keyword, value, 'number');
  }

  /** The first of the conditions that does not hold. */
  firstUnmet(conditions: readonly Condition[]): Condition | undefined {
    return conditions.find(({ test, position }) => !this.scope.templar.condition(test, position));
  }

  private resolve(written: Value): Value | undefined {
    const value = this.scope.templar.resolve(written);
    return value === null || value === this.scope.viewpoint.run.omit ? undefined : value;
  }

  private refuse(keyword: string, value: Value, expected: string): never {
    throw new InputError(`The value ${pyRepr(value)} is not a valid ${expected} for '${keyword}'`, {
      position: this.task.position,
      fix: `Make it a ${expected}.`,
    });
  }
}
