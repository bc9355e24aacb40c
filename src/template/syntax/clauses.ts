import type { Expression, MacroDefinition, PluginCall, StatementKind, Target } from './ast.js';
import type { ExpressionParser } from './expression-parser.js';
import type { TokenStream } from './token-stream.js';

// The parts of a tag that have no body of their own.

export function readTarget(stream: TokenStream): Target {
  const targets = [readSingleTarget(stream)];
  if (!stream.isAt(',')) return targets[0]!;
  while (stream.skip(',') && !['in', '=', ')'].some((word) => stream.isAt(word)))
    targets.push(readSingleTarget(stream));
  return { type: 'unpack', targets };
}

function readSingleTarget(stream: TokenStream): Target {
  if (stream.skip('(')) {
    const target = stream.nested(() => readTarget(stream));
    stream.expect(')');
    return target;
  }
  const name = stream.expectName();
  if (/^(?:[Tt]rue|[Ff]alse|[Nn]one)$/.test(name)) stream.fail(`cannot assign to '${name}'`);
  return stream.skip('.') ? { type: 'namespace', namespace: name, name: stream.expectName() } : { type: 'name', name };
}

export function readParameters(stream: TokenStream, expressions: ExpressionParser): MacroDefinition['parameters'] {
  let hasDefaults = false;
  stream.expect('(');
  return stream.list(')', () => {
    const name = stream.expectName();
    const fallback = stream.skip('=') ? expressions.expression() : undefined;
    if (hasDefaults && !fallback) stream.fail(`the parameter '${name}' needs a default, as those before it have`);
    hasDefaults = fallback !== undefined;
    return { name, fallback };
  });
}

export function readFilters(stream: TokenStream, expressions: ExpressionParser): PluginCall[] {
  const filters: PluginCall[] = [];
  while (stream.skip('|')) filters.push(expressions.filterCall());
  return filters;
}

export function readInclude(stream: TokenStream, template: Expression): StatementKind {
  const ignoreMissing = stream.skipPair('ignore', 'missing');
  return { type: 'include', template, ignoreMissing, withContext: readContext(stream) ?? true };
}

export function readImport(stream: TokenStream, template: Expression): StatementKind {
  stream.expect('as');
  return { type: 'import', template, names: stream.expectName(), withContext: readContext(stream) ?? false };
}

export function readFromImport(stream: TokenStream, template: Expression): StatementKind {
  const names: [string, string][] = [];
  stream.expect('import');
  do {
    if (stream.isAt('context', 1)) break;
    const name = stream.expectName();
    if (name.startsWith('_')) stream.fail('names that start with an underscore cannot be imported');
    names.push([name, stream.skip('as') ? stream.expectName() : name]);
  } while (stream.skip(','));
  return { type: 'import', template, names, withContext: readContext(stream) ?? false };
}

function readContext(stream: TokenStream): boolean | undefined {
  if (stream.skipPair('with', 'context')) return true;
  return stream.skipPair('without', 'context') ? false : undefined;
}
