import type { SourcePosition } from '../core/source.js';
import { PyError } from '../values/errors.js';
import { compileProgram } from './compiler/statements.js';
import type { Program } from './runtime/program.js';
import type { ParsedTemplate } from './syntax/ast.js';
import { defaultDialect, type Dialect } from './syntax/dialect.js';
import { parseExpression, parseTemplate } from './syntax/parse.js';
import { JinjaSyntaxError } from './syntax/syntax-error.js';

/** Conditions that are put together at run time could otherwise fill the memory. */
const MAX_PROGRAMS = 50_000;

type Parser = (source: string, dialect: Dialect) => ParsedTemplate;

/** The programs of one kind of source, each compiled once. */
export class Programs {
  private readonly bySource = new Map<string, Program>();

  constructor(
    private readonly parser: Parser,
    private readonly dialect: Dialect,
    /** Whether a source is a whole file, so that its lines are the file's. */
    private readonly areFiles = false,
  ) {}

  get(source: string, position: SourcePosition | undefined): Program {
    let program = this.bySource.get(source);
    if (!program) {
      program = compileProgram(this.parse(source, position));
      if (this.bySource.size >= MAX_PROGRAMS) this.bySource.clear();
      this.bySource.set(source, program);
    }
    return program;
  }

  parse(source: string, position: SourcePosition | undefined): ParsedTemplate {
    try {
      return this.parser(source, this.dialect);
    } catch (error) {
      if (error instanceof JinjaSyntaxError) error.position = this.positionOf(position, error.line);
      else if (error instanceof PyError) error.position = position;
      throw error;
    }
  }

  positionOf(start: SourcePosition | undefined, line: number): SourcePosition | undefined {
    return this.areFiles && start ? { file: start.file, line } : start;
  }
}

export class ProgramCache {
  readonly dialect: Dialect;
  /** Templates inside YAML values. */
  readonly strings: Programs;
  readonly expressions: Programs;
  readonly conditions: Programs;
  private readonly filesByDialect = new Map<string, Programs>();

  constructor(extensions: readonly string[] | undefined) {
    this.dialect = defaultDialect(extensions);
    this.strings = new Programs(parseTemplate, { ...this.dialect, literalBackslashes: true });
    this.expressions = new Programs(parseExpression, { ...this.dialect, literalBackslashes: true });
    this.conditions = new Programs(parseExpression, this.dialect);
  }

  files(dialect: Dialect): Programs {
    const key = JSON.stringify(dialect);
    let programs = this.filesByDialect.get(key);
    if (!programs) {
      programs = new Programs(parseTemplate, { ...dialect, literalBackslashes: false }, true);
      this.filesByDialect.set(key, programs);
    }
    return programs;
  }
}
