import { InputError, type InputErrorDetails } from '../core/errors.js';

/** A template could not be read or evaluated. */
export class TemplateError extends InputError {
  constructor(message: string, details: InputErrorDetails = {}) {
    super(message, { ...details, code: details.code ?? 'template-invalid' });
  }
}

/** A template used a variable, key or attribute that is not set. */
export class UndefinedVariableError extends TemplateError {
  constructor(message: string, details: InputErrorDetails = {}) {
    super(message, { ...details, code: 'variable-undefined' });
  }
}
