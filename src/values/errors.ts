/** What Python would raise. The Templar turns it into a TemplateError with file and line. */
export class PyError extends Error {
  constructor(
    /** The name of Python's exception, such as `TypeError`. */
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }
}
