import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';

export function unparsable(message: string, position: SourcePosition | undefined, fix: string | undefined): InputError {
  return new InputError(message, { position, fix, code: 'inventory-unparsable' });
}
