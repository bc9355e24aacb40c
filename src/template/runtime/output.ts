import { PyBytes } from '../../values/bytes.js';
import { checkLimit } from '../../values/limits.js';
import { pyStr } from '../../values/text.js';
import { assertDefined, Undefined } from '../../values/undefined.js';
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
  private sole: Value | undefined = null;
  private joined = '';
  private pieces: string[] = [];
  private length = 0;

  get text(): string {
    this.join();
    return this.joined;
  }

  /** The one value that was written, or else the text; null if nothing was. */
  get value(): Value {
    return this.sole === undefined ? this.text : this.sole;
  }

  writeValue(value: Value, mayBeKeptText: boolean): void {
    const { isEmpty } = this;
    this.write(printed(value), mayBeKeptText);
    if (isEmpty && !(value instanceof Undefined)) this.sole = value;
  }

  write(text: string, mayBeKeptText = false): void {
    if (this.isMuted) return;
    this.sole = undefined;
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
