import type { ArithmeticOperator, Value } from '../../values/value.js';
import {
  constant,
  NO_ARGUMENTS,
  type CallArguments,
  type ComparisonOperator,
  type Expression,
  type PluginCall,
} from './ast.js';
import type { TokenStream } from './token-stream.js';
import type { Usage } from './usage.js';

const CONSTANTS = new Map<string, Value>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'in'] as const;

/** Recursive descent, one method for each level of precedence, loosest first. */
export class ExpressionParser {
  constructor(
    private readonly stream: TokenStream,
    private readonly usage: Usage,
  ) {}

  /** One expression, or several with commas between them. */
  tuple(readItem = (): Expression => this.expression()): Expression {
    const items = [readItem()];
    if (!this.stream.isAt(',')) return items[0]!;
    while (this.stream.skip(',') && !this.isAtEndOfTuple()) items.push(readItem());
    return { type: 'tuple', items };
  }

  expression(): Expression {
    return this.stream.nested(() => {
      let consequent = this.withoutConditional();
      while (this.stream.skip('if')) {
        const test = this.withoutConditional();
        const alternative = this.stream.skip('else') ? this.expression() : undefined;
        consequent = { type: 'conditional', test, consequent, alternative };
      }
      return consequent;
    });
  }

  withoutConditional(): Expression {
    return this.binary(['or'], () => this.binary(['and'], () => this.negation()));
  }

  /** A filter's name and arguments, after the `|`. */
  filterCall(): PluginCall {
    const { line } = this.stream.current;
    const call = { name: this.dottedName(), args: this.stream.skip('(') ? this.callArguments() : NO_ARGUMENTS };
    this.usage.notePlugin('filter', call, line);
    return call;
  }

  private isAtEndOfTuple(): boolean {
    const { type } = this.stream.current;
    return type === 'tag-end' || type === 'end' || this.stream.isAt(')');
  }

  private binary(operators: readonly (ArithmeticOperator | 'and' | 'or')[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.stream.skipOneOf(operators));) {
      left = { type: 'binary', operator, left, right: operand() };
    }
    return left;
  }

  private negation(): Expression {
    if (!this.stream.skip('not')) return this.comparison();
    return { type: 'unary', operator: 'not', operand: this.stream.nested(() => this.negation()) };
  }

  private comparison(): Expression {
    const first = this.sum();
    const rest: [ComparisonOperator, Expression][] = [];
    for (;;) {
      const operator = this.stream.skipPair('not', 'in') ? 'not in' : this.stream.skipOneOf(COMPARISONS);
      if (!operator) return rest.length === 0 ? first : { type: 'compare', first, rest };
      rest.push([operator, this.sum()]);
    }
  }

  private sum(): Expression {
    return this.binary(['+', '-'], () => {
      const items = [this.product()];
      while (this.stream.skip('~')) items.push(this.product());
      return items.length === 1 ? items[0]! : { type: 'concat', items };
    });
  }

  // Unlike Python's, Jinja's `**` groups from the left and binds less tightly than a sign or a filter.
  private product(): Expression {
    return this.binary(['*', '/', '//', '%'], () => this.binary(['**'], () => this.filtered(this.signed())));
  }

  private filtered(start: Expression): Expression {
    for (let input = start; ;) {
      if (this.stream.skip('|')) input = { type: 'filter', input, call: this.filterCall() };
      else if (this.stream.skip('is')) input = this.test(input);
      else if (this.stream.skip('(')) input = this.call(input);
      else return input;
    }
  }

  private signed(): Expression {
    const operator = this.stream.skipOneOf(['-', '+']);
    if (!operator) return this.postfixed();
    return { type: 'unary', operator, operand: this.stream.nested(() => this.signed()) };
  }

  private postfixed(): Expression {
    for (let owner = this.primary(); ;) {
      if (this.stream.skip('.')) owner = this.attribute(owner);
      else if (this.stream.skip('[')) owner = this.subscript(owner);
      else if (this.stream.skip('(')) owner = this.call(owner);
      else return owner;
    }
  }

  private primary(): Expression {
    const { stream } = this;
    const { type, text } = stream.current;
    if (type === 'integer') return constant(BigInt(stream.next().text.replaceAll('_', '')));
    if (type === 'float') return constant(Number(stream.next().text.replaceAll('_', '')));
    if (type === 'string') return constant(this.adjacentStrings());
    if (type === 'name') {
      stream.next();
      if (CONSTANTS.has(text)) return constant(CONSTANTS.get(text)!);
      this.usage.names.push(text);
      return { type: 'name', name: text };
    }
    if (stream.skip('[')) return { type: 'list', items: stream.list(']', () => this.expression()) };
    if (!stream.isAt('{', 1) && stream.skip('{'))
      return { type: 'dict', entries: stream.list('}', () => this.entry()) };
    if (!stream.skip('(')) stream.unexpected('an expression');
    const inner: Expression = stream.isAt(')') ? { type: 'tuple', items: [] } : this.tuple();
    stream.expect(')');
    return inner;
  }

  private adjacentStrings(): string {
    let text = '';
    while (this.stream.current.type === 'string') text += this.stream.next().text;
    return text;
  }

  private entry(): [Expression, Expression] {
    const key = this.expression();
    this.stream.expect(':');
    return [key, this.expression()];
  }

  private attribute(owner: Expression): Expression {
    if (this.stream.current.type === 'integer') return { type: 'item', owner, key: this.primary() };
    const name = this.stream.expectName();
    this.usage.noteMember(name);
    return { type: 'attribute', owner, name };
  }

  private subscript(owner: Expression): Expression {
    const { stream } = this;
    const bound = (): Expression => (stream.isAt(':') || stream.isAt(']') ? constant(null) : this.expression());
    const key = stream.isAt(':') ? constant(null) : this.tuple();
    const bounds = [key];
    while (bounds.length < 3 && stream.skip(':')) bounds.push(bound());
    stream.expect(']');
    if (key.type === 'constant') this.usage.noteMember(key.value);
    return bounds.length === 1 ? { type: 'item', owner, key } : { type: 'slice', owner, bounds };
  }

  private call(callee: Expression): Expression {
    const { line } = this.stream.current;
    const args = this.callArguments();
    this.usage.noteCall(callee, args, line);
    return { type: 'call', callee, args };
  }

  private callArguments(): CallArguments {
    const { stream } = this;
    const positional: Expression[] = [];
    const keywords: [string, Expression][] = [];
    let spread: Expression | undefined;
    let spreadKeywords: Expression | undefined;
    stream.list(')', () => {
      if (!spreadKeywords && stream.skip('**')) spreadKeywords = this.expression();
      else if (!spread && stream.skip('*')) spread = this.expression();
      else if (stream.current.type === 'name' && stream.isAt('=', 1)) {
        const name = stream.expectName();
        if (keywords.some(([earlier]) => earlier === name)) stream.fail(`keyword argument repeated: ${name}`);
        stream.expect('=');
        keywords.push([name, this.expression()]);
      } else if (spread || spreadKeywords || keywords.length > 0) stream.fail('positional arguments must come first');
      else positional.push(this.expression());
    });
    return { positional, keywords, spread, spreadKeywords };
  }

  private test(input: Expression): Expression {
    const { line } = this.stream.current;
    const isNegated = this.stream.skip('not');
    const call = { name: this.dottedName(), args: this.testArguments() };
    this.usage.notePlugin('test', call, line);
    const test: Expression = { type: 'test', input, call };
    return isNegated ? { type: 'unary', operator: 'not', operand: test } : test;
  }

  /** One argument needs no parentheses: `n is divisibleby 3`. */
  private testArguments(): CallArguments {
    const { stream } = this;
    if (stream.skip('(')) return this.callArguments();
    const startsValue =
      ['name', 'string', 'integer', 'float'].includes(stream.current.type) || stream.isAt('[') || stream.isAt('{');
    if (!startsValue || ['else', 'or', 'and'].some((word) => stream.isAt(word))) return NO_ARGUMENTS;
    if (stream.isAt('is')) stream.fail('tests cannot be chained with `is`');
    return { positional: [this.postfixed()], keywords: [] };
  }

  private dottedName(): string {
    let name = this.stream.expectName();
    while (this.stream.skip('.')) name += `.${this.stream.expectName()}`;
    return name;
  }
}
