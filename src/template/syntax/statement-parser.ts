import { nearestName } from '../../core/nearest.js';
import type { BlockDefinition, Body, Expression, MacroDefinition, Statement, StatementKind, Target } from './ast.js';
import { readFilters, readFromImport, readImport, readInclude, readParameters, readTarget } from './clauses.js';
import type { Dialect } from './dialect.js';
import { ExpressionParser } from './expression-parser.js';
import { JinjaSyntaxError } from './syntax-error.js';
import type { TokenStream } from './token-stream.js';
import type { Usage } from './usage.js';

export class StatementParser {
  readonly blocks = new Map<string, BlockDefinition>();
  private readonly expressions: ExpressionParser;
  private isInLoop = false;

  /** Each reader starts after the tag's name, and stops before the end of its last tag. */
  private readonly readers = new Map<string, () => StatementKind>([
    ['if', () => this.ifStatement()],
    ['for', () => this.forStatement()],
    ['set', () => this.setStatement()],
    ['with', () => this.withStatement()],
    ['filter', () => this.filterStatement()],
    ['macro', () => ({ type: 'macro', macro: this.macro(this.stream.expectName(), this.parameters(), 'endmacro') })],
    ['call', () => this.callStatement()],
    ['block', () => this.blockStatement()],
    ['extends', () => ({ type: 'extends', template: this.templateName() })],
    ['include', () => readInclude(this.stream, this.templateName())],
    ['import', () => readImport(this.stream, this.templateName())],
    ['from', () => readFromImport(this.stream, this.templateName())],
    ['autoescape', () => this.autoescapeStatement()],
    ['print', () => this.output()],
    ['do', () => this.doStatement()],
    ['break', () => this.loopControl('break')],
    ['continue', () => this.loopControl('continue')],
  ]);

  constructor(
    private readonly stream: TokenStream,
    private readonly usage: Usage,
    private readonly dialect: Dialect,
  ) {
    this.expressions = new ExpressionParser(stream, usage);
  }

  template(): Body {
    return this.statementsUntil([]);
  }

  /** Stops before the name of one of the closing tags, or at the end of the template. */
  private statementsUntil(closers: readonly string[]): Body {
    const { stream } = this;
    const body: Statement[] = [];
    while (stream.current.type !== 'end') {
      const { type, text, line } = stream.next();
      if (type === 'text') {
        body.push({ type, text, line });
        continue;
      }
      if (type === 'block-start' && closers.some((closer) => stream.isAt(closer))) break;
      body.push({ ...(type === 'block-start' ? this.tag(closers) : this.output()), line });
      stream.expectType('tag-end', 'the end of the tag');
    }
    return body;
  }

  private tag(closers: readonly string[]): StatementKind {
    const name = this.stream.expectName();
    const read = this.readers.get(name);
    if (read) return read();
    const nearest = nearestName(name, [...closers, ...this.readers.keys()]);
    const awaited = closers.length > 0 ? `; the open block ends with '${closers.at(-1)}'` : '';
    return this.stream.fail(`unknown tag '${name}'${awaited}`, nearest && `Did you mean '${nearest}'?`);
  }

  private bodyUntil(...closers: string[]): Body {
    const { stream } = this;
    const { line } = stream.current;
    stream.skip(':');
    stream.expectType('tag-end', 'the end of the tag');
    const body = stream.nested(() => this.statementsUntil(closers));
    if (stream.current.type !== 'end') return body;
    const closer = closers.at(-1)!;
    throw new JinjaSyntaxError(`this block has no '${closer}'`, line, `Close it with {% ${closer} %}.`);
  }

  private closedBody(closer: string): Body {
    const body = this.bodyUntil(closer);
    this.stream.expect(closer);
    return body;
  }

  /** A body that `break` and `continue` cannot leave. */
  private detachedBody(closer: string): Body {
    return this.withLoopState(false, () => this.closedBody(closer));
  }

  private withLoopState<Result>(isInLoop: boolean, read: () => Result): Result {
    const outer = this.isInLoop;
    this.isInLoop = isInLoop;
    const result = read();
    this.isInLoop = outer;
    return result;
  }

  private output(): StatementKind {
    return { type: 'output', value: this.expressions.tuple() };
  }

  private plainTuple(): Expression {
    return this.expressions.tuple(() => this.expressions.withoutConditional());
  }

  private ifStatement(): StatementKind {
    const test = this.plainTuple();
    const body = this.bodyUntil('elif', 'else', 'endif');
    const { text: closer, line } = this.stream.next();
    if (closer === 'elif') return { type: 'if', test, body, otherwise: [{ ...this.ifStatement(), line }] };
    return { type: 'if', test, body, otherwise: closer === 'else' ? this.closedBody('endif') : [] };
  }

  private forStatement(): StatementKind {
    const { stream } = this;
    const target = readTarget(stream);
    if (target.type === 'name' && target.name === 'loop') stream.fail("cannot assign to the special variable 'loop'");
    stream.expect('in');
    const source = this.plainTuple();
    const filter = stream.skip('if') ? this.expressions.expression() : undefined;
    const recursive = stream.skip('recursive');
    const body = this.withLoopState(true, () => this.bodyUntil('else', 'endfor'));
    const otherwise = stream.next().text === 'else' ? this.closedBody('endfor') : [];
    return { type: 'for', target, source, filter, recursive, body, otherwise };
  }

  private setStatement(): StatementKind {
    const { stream } = this;
    const target = readTarget(stream);
    if (stream.skip('=')) return { type: 'set', target, value: this.expressions.tuple() };
    if (stream.isAt('[')) stream.fail('cannot assign to an item', 'Write {% set _ = name.update({key: value}) %}.');
    return {
      type: 'set-block',
      target,
      filters: readFilters(stream, this.expressions),
      body: this.detachedBody('endset'),
    };
  }

  private withStatement(): StatementKind {
    const assignments: [Target, Expression][] = [];
    while (this.stream.current.type !== 'tag-end') {
      if (assignments.length > 0) this.stream.expect(',');
      const target = readTarget(this.stream);
      this.stream.expect('=');
      assignments.push([target, this.expressions.expression()]);
    }
    return { type: 'with', assignments, body: this.closedBody('endwith') };
  }

  private filterStatement(): StatementKind {
    const filters = [this.expressions.filterCall(), ...readFilters(this.stream, this.expressions)];
    return { type: 'filter', filters, body: this.detachedBody('endfilter') };
  }

  private parameters(): MacroDefinition['parameters'] {
    return readParameters(this.stream, this.expressions);
  }

  private macro(name: string, parameters: MacroDefinition['parameters'], closer: string): MacroDefinition {
    const firstName = this.usage.names.length;
    const body = this.detachedBody(closer);
    return { name, parameters, body, usedNames: new Set(this.usage.names.slice(firstName)) };
  }

  private callStatement(): StatementKind {
    const parameters = this.stream.isAt('(') ? this.parameters() : [];
    const call = this.expressions.expression();
    if (call.type !== 'call') this.stream.fail("'call' needs a call of a macro");
    return { type: 'call', callee: call.callee, args: call.args, caller: this.macro('caller', parameters, 'endcall') };
  }

  private blockStatement(): StatementKind {
    const name = this.stream.expectName();
    const scoped = this.stream.skip('scoped');
    const required = this.stream.skip('required');
    const body = this.detachedBody('endblock');
    this.stream.skip(name);
    if (this.blocks.has(name)) this.stream.fail(`the block '${name}' is defined twice`);
    this.blocks.set(name, { body, required });
    return { type: 'block', name, scoped };
  }

  private templateName(): Expression {
    this.usage.mayMutate = true;
    return this.expressions.expression();
  }

  /** Ansible accepts this block and escapes nothing in it. */
  private autoescapeStatement(): StatementKind {
    this.expressions.expression();
    return { type: 'with', assignments: [], body: this.closedBody('endautoescape') };
  }

  private doStatement(): StatementKind {
    if (!this.dialect.allowsDo) this.failForExtension('do', 'jinja2.ext.do');
    return { type: 'do', value: this.expressions.tuple() };
  }

  private loopControl(type: 'break' | 'continue'): StatementKind {
    if (!this.dialect.allowsLoopControls) this.failForExtension(type, 'jinja2.ext.loopcontrols');
    if (!this.isInLoop) this.stream.fail(`'${type}' outside a loop`);
    return { type };
  }

  private failForExtension(tag: string, extension: string): never {
    this.stream.fail(`unknown tag '${tag}'`, `Add ${extension} to jinja2_extensions in ansible.cfg.`);
  }
}
