import type { SourcePosition } from '../core/source.js';

/** What Python would raise. The Templar turns it into a TemplateError with file and line. */
export class PyError extends Error {
  /** Set by the innermost template that the error passes through. */
  position: SourcePosition | undefined;

  /** Playbooks compare the whole message, so nothing is put in front of it. */
  isVerbatim = false;

  constructor(
    /** The name of Python's exception, such as `TypeError`. */
    readonly kind: string,
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}
