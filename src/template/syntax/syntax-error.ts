import { PyError } from '../../values/errors.js';

export class JinjaSyntaxError extends PyError {
  constructor(
    message: string,
    /** Counted from the template's first line. */
    readonly line: number,
    fix = 'Correct the Jinja syntax; to keep text as it is, put it between {% raw %} and {% endraw %}.',
  ) {
    super('TemplateSyntaxError', `template syntax error: ${message}`, fix);
  }
}
