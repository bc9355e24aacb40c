import { PyObject, type ArithmeticOperator, type Value } from './value.js';

const NAMED_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

export class PyBytes extends PyObject {
  readonly typeName = 'bytes';

  constructor(readonly bytes: Buffer) {
    super();
  }

  toText(): string {
    const text = this.bytes.toString('latin1');
    const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
    const escaped = text.replace(
      /[^ -~]|\\/g,
      (character) => NAMED_ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
    );
    return `b${quote}${escaped.replaceAll(quote, `\\${quote}`)}${quote}`;
  }

  override equals(other: Value): boolean {
    return other instanceof PyBytes && this.bytes.equals(other.bytes);
  }

  override compare(other: Value): number | undefined {
    return other instanceof PyBytes ? this.bytes.compare(other.bytes) : undefined;
  }

  override operate(operator: ArithmeticOperator, other: Value): Value | undefined {
    if (operator !== '+' || !(other instanceof PyBytes)) return undefined;
    return new PyBytes(Buffer.concat([this.bytes, other.bytes]));
  }

  override items(): readonly Value[] {
    return Array.from(this.bytes, (byte) => BigInt(byte));
  }
}
