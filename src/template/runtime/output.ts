import { PyBytes } from '../../values/bytes.js';
import { checkLimit } from '../../values/limits.js';
import { pyStr } from '../../values/text.js';
import { assertDefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';

/** How a value appears in a template's text. */
export function printed(value: Value): string {
  if (typeof value === 'string') return value;
  if (value instanceof PyBytes) return value.bytes.toString();
  assertDefined(value);
  return value === null ? '' : pyStr(value);
}

/** V8 spends 32 bytes on each `+=`, so a long text is put together from batches. */
const BATCH = 1024;

/** Collects what a template, macro or block writes. */
export class Output {
  /** Whether all the text is one value that may have come unchanged from a filter such as `to_json`. */
  mayBeKeptText = false;
  /** After `extends`, only the parent template writes. */
  isMuted = false;
  private isEmpty = true;
  private joined = '';
  private pieces: string[] = [];
  private length = 0;

  get text(): string {
    this.join();
    return this.joined;
  }

  write(text: string, mayBeKeptText = false): void {
    if (this.isMuted) return;
    checkLimit('characters in a text', (this.length += text.length));
    if (this.pieces.push(text) === BATCH) this.join();
    this.mayBeKeptText = this.isEmpty && mayBeKeptText;
    this.isEmpty = false;
  }

  private join(): void {
    this.joined += this.pieces.join('');
    this.pieces = [];
  }
}
