import { defineFunction, PyFunction } from '../../values/callable.js';
import { pyEquals } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { pyRepr } from '../../values/text.js';
import { Undefined } from '../../values/undefined.js';
import { PyObject, type Dict, type Value } from '../../values/value.js';

/** Named values and a text: an imported template, or `self`. */
export class TemplateModule extends PyObject {
  readonly typeName = 'TemplateModule';

  constructor(
    private readonly find: (name: string) => Value | undefined,
    private readonly text: string,
  ) {
    super();
  }

  toText(): string {
    return this.text;
  }

  override attribute(name: string): Value | undefined {
    return this.find(name);
  }
}

/** The one object whose attributes `set` can change. */
export class Namespace extends PyObject {
  readonly typeName = 'Namespace';

  constructor(readonly attributes: Dict) {
    super();
  }

  toText(): string {
    return `<Namespace ${pyRepr(this.attributes)}>`;
  }

  override attribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }
}

export class Cycler extends PyObject {
  readonly typeName = 'Cycler';
  private index = 0;

  constructor(private readonly choices: readonly Value[]) {
    super();
    if (choices.length === 0) throw new PyError('RuntimeError', 'at least one item has to be provided');
  }

  toText(): string {
    return '<Cycler>';
  }

  override attribute(name: string): Value | undefined {
    if (name === 'current') return this.choices[this.index % this.choices.length];
    if (name === 'next') return defineFunction(name, {}, () => this.choices[this.index++ % this.choices.length]!);
    if (name !== 'reset') return undefined;
    return defineFunction(name, {}, () => {
      this.index = 0;
      return null;
    });
  }
}

/** `loop`. Calling it runs a recursive loop on other items. */
export class LoopContext extends PyFunction {
  override readonly typeName = 'LoopContext';
  index = 0;
  private lastChanged: Value[] | undefined;

  constructor(
    private readonly sequence: readonly Value[],
    private readonly depth: number,
    recurse: ((items: Value) => Value) | undefined,
  ) {
    super('loop', ([items = null]) => {
      if (!recurse) throw new PyError('TypeError', "only a loop that is marked 'recursive' can be called");
      return recurse(items);
    });
  }

  override toText(): string {
    return `<LoopContext ${this.index + 1}/${this.sequence.length}>`;
  }

  override attribute(name: string): Value | undefined {
    const { index, sequence } = this;
    switch (name) {
      case 'index':
        return BigInt(index + 1);
      case 'index0':
        return BigInt(index);
      case 'revindex':
        return BigInt(sequence.length - index);
      case 'revindex0':
        return BigInt(sequence.length - index - 1);
      case 'first':
        return index === 0;
      case 'last':
        return index === sequence.length - 1;
      case 'length':
        return BigInt(sequence.length);
      case 'depth':
        return BigInt(this.depth + 1);
      case 'depth0':
        return BigInt(this.depth);
      case 'previtem':
        return index > 0 ? sequence[index - 1] : new Undefined('there is no previous item');
      case 'nextitem':
        return index + 1 < sequence.length ? sequence[index + 1] : new Undefined('there is no next item');
      case 'cycle':
        return new PyFunction(name, (choices) => this.cycle(choices));
      case 'changed':
        return new PyFunction(name, (values) => this.changed([...values]));
      default:
        return undefined;
    }
  }

  private cycle(choices: readonly Value[]): Value {
    if (choices.length === 0) throw new PyError('TypeError', 'no items for cycling given');
    return choices[this.index % choices.length]!;
  }

  private changed(values: Value[]): boolean {
    const previous = this.lastChanged;
    this.lastChanged = values;
    return previous === undefined || !pyEquals(previous, values);
  }
}
