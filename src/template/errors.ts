import { InputError, type InputErrorDetails } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { PyError } from '../values/errors.js';
import { Undefined, UndefinedError } from '../values/undefined.js';
import type { PlainCode } from '../core/findings.js';

/** A template could not be read or evaluated. */
export class TemplateError extends InputError {
  constructor(message: string, details: InputErrorDetails = {}) {
    super(message, { ...details, code: details.code ?? 'template-invalid' });
  }
}

/** A template used a variable, key or attribute that is not set. */
export class UndefinedVariableError extends TemplateError {
  /** `suggest` searches every variable's name, so it waits until the fix is read: most of these errors are caught. */
  constructor(message: string, details: InputErrorDetails = {}, suggest?: () => string) {
    super(message, { ...details, code: 'variable-undefined' });
    if (suggest) Object.defineProperty(this, 'fix', { get: suggest });
  }
}

/** A value that could not be computed for want of a variable is itself undefined. Any other error is thrown on. */
export function undefinedFrom(error: unknown): Undefined {
  if (error instanceof UndefinedError) return new Undefined(error.message, error.value.suggest, error.position);
  if (error instanceof UndefinedVariableError) return new Undefined(error.message, () => error.fix, error.position);
  throw error;
}

/** What the user sees of an error in a template. An error of any other origin is returned as it is. */
export function toTemplateError(error: unknown, fallback: SourcePosition | undefined): unknown {
  if (error instanceof UndefinedError) {
    const suggest = (): string => error.value.suggest?.() ?? 'Define it, or give it a fallback with `| default(...)`.';
    return new UndefinedVariableError(error.message, { position: error.position ?? fallback }, suggest);
  }
  if (error instanceof PyError) {
    const code = error instanceof MissingPluginError ? error.code : undefined;
    return new TemplateError(error.message, { position: error.position ?? fallback, fix: error.fix, code });
  }
  if (error instanceof RangeError) {
    // V8 ran out of stack, or met its own limit for a string.
    const fix = 'Look for a variable, a template or a list that contains itself.';
    return new TemplateError('the template recurses without end, or its result is too large', {
      position: fallback,
      fix,
    });
  }
  if (error instanceof InputError && !(error instanceof TemplateError && error.position)) {
    const details = { position: error.position ?? fallback, fix: error.fix, code: error.code };
    return new (error instanceof UndefinedVariableError ? UndefinedVariableError : TemplateError)(
      error.message,
      details,
    );
  }
  return error;
}

/** A filter, test or lookup that does not exist here. */
export class MissingPluginError extends PyError {
  readonly code: PlainCode;

  constructor(kind: string, name: string, suggestion: string | undefined, advice = '') {
    const fix =
      `${suggestion ?? `Use one of the ${kind}s listed in docs/compatibility-reference.md.`} ${advice}`.trim();
    super('TemplateError', `no ${kind} named '${name}'`, fix);
    const isOfCollection = /^(?!ansible\.(?:builtin|legacy)\.)\w+\.\w+\./.test(name);
    this.code = isOfCollection ? 'template-plugin-missing' : 'template-plugin-unknown';
  }
}
