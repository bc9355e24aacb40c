import type { ParsedTemplate } from './ast.js';
import { applyHeader, type Dialect } from './dialect.js';
import { ExpressionParser } from './expression-parser.js';
import { tokenizeExpression, tokenizeTemplate } from './lexer.js';
import { StatementParser } from './statement-parser.js';
import { TokenStream } from './token-stream.js';
import { Usage } from './usage.js';

export function parseTemplate(source: string, dialect: Dialect): ParsedTemplate {
  const usage = new Usage();
  const text = applyHeader(source, dialect);
  const parser = new StatementParser(new TokenStream(tokenizeTemplate(text)), usage, dialect);
  const body = parser.template();
  return { dialect: text.dialect, body, blocks: parser.blocks, pluginUses: usage.plugins, mayMutate: usage.mayMutate };
}

/** A bare expression, as a template that does nothing but print it. */
export function parseExpression(source: string, dialect: Dialect): ParsedTemplate {
  const usage = new Usage();
  const stream = new TokenStream(tokenizeExpression(source, dialect));
  const value = new ExpressionParser(stream, usage).tuple();
  stream.expectType('end', 'the end of the expression');
  const body = [{ type: 'output', value, line: 1 } as const];
  return { dialect, body, blocks: new Map(), pluginUses: usage.plugins, mayMutate: usage.mayMutate };
}
