import { finding, type Finding } from './findings.js';
import { formatPosition, type SourcePosition } from './source.js';
import type { Code } from './codes/index.js';

export interface InputErrorDetails {
  readonly position?: SourcePosition | undefined;
  readonly fix?: string | undefined;
  /** A finding code, such as `inventory-unparsable`. */
  readonly code?: Code | undefined;
}

/** The user's files or flags are wrong. Shown with file, line and fix, never with a stack. */
export class InputError extends Error {
  readonly position: SourcePosition | undefined;
  readonly fix: string | undefined;
  readonly code: Code;

  constructor(message: string, details: InputErrorDetails = {}) {
    super(message);
    this.position = details.position;
    this.fix = details.fix;
    this.code = details.code ?? 'input-invalid';
  }

  toFinding(): Finding {
    const source = this.position ? formatPosition(this.position) : null;
    return {
      ...finding({ code: 'input-invalid', message: this.message, fix: this.fix ?? '', source }),
      code: this.code,
    };
  }
}

/** Work stopped for causes that are already named. */
export class FindingsError extends Error {
  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(({ message }) => message).join('; '));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The findings that an error stands for. An error that is a defect of tsprov is thrown on. */
export function findingsOf(error: unknown): readonly Finding[] {
  if (error instanceof FindingsError) return error.findings;
  if (error instanceof InputError) return [error.toFinding()];
  throw error;
}
