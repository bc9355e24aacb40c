import { PyBytes } from '../../values/bytes.js';
import { checkLimit } from '../../values/limits.js';
import { pyStr } from '../../values/text.js';
import { assertDefined, Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { withoutTuples } from '../../values/without-tuples.js';
import type { Typing } from '../templar.js';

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
  /** The only value so far, which is not printed until more follows. */
  private sole: Value | undefined;
  private joined = '';
  private pieces: string[] = [];
  private length = 0;

  constructor(
    private readonly typing: Typing = 'text',
    private readonly omit?: string,
  ) {}

  get text(): string {
    this.printSole();
    this.join();
    return this.joined;
  }

  /** The one value that was written, or else the text; null if nothing was. */
  get value(): Value {
    if (this.isEmpty) return null;
    return this.sole === undefined ? this.text : this.sole;
  }

  writeValue(value: Value, mayBeKeptText: boolean): void {
    if (this.typing === 'native' && value === null) return;
    if (this.typing === 'text' || !this.isEmpty || value instanceof Undefined)
      return this.write(this.print(value), mayBeKeptText);
    this.sole = value;
    this.mayBeKeptText = mayBeKeptText;
    this.isEmpty = false;
  }

  write(text: string, mayBeKeptText = false): void {
    if (this.isMuted) return;
    this.printSole();
    this.append(text);
    this.mayBeKeptText = this.isEmpty && mayBeKeptText;
    this.isEmpty = false;
  }

  private print(value: Value): string {
    if (this.typing === 'native') return value === this.omit ? '' : printed(withoutTuples(value));
    return this.typing === 'literal' && value === null ? 'None' : printed(value);
  }

  private printSole(): void {
    if (this.sole !== undefined) this.append(this.print(this.sole));
    this.sole = undefined;
  }

  private append(text: string): void {
    checkLimit('characters in a text', (this.length += text.length));
    if (this.pieces.push(text) === BATCH) this.join();
  }

  private join(): void {
    this.joined += this.pieces.join('');
    this.pieces = [];
  }
}
