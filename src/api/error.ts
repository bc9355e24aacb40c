import type { Finding } from '../core/public-events.js';

/** What `lab` and a lab's methods reject with. */
export class TsprovError extends Error {
  override readonly name = 'TsprovError';

  constructor(readonly findings: readonly Finding[]) {
    const errors = findings.filter(({ severity }) => severity === 'error');
    super(
      errors
        .flatMap(({ code, message, evidence, fix }) => [`[${code}] ${message}`, ...evidence, `Fix: ${fix}`])
        .join('\n'),
    );
  }
}
