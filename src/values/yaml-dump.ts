import { entriesOf } from './collections.js';
import { isMapping, pyCompare } from './compare.js';
import { PyDate } from './datetime.js';
import { PyError } from './errors.js';
import { floatRepr, pyStr, typeName } from './text.js';
import { assertDefined } from './undefined.js';
import type { Value } from './value.js';
import { YamlOutput } from './yaml-dump/output.js';
import { chooseStyle, LINE_BREAK, type ScalarPlace, type ScalarStyle } from './yaml-dump/scalar-style.js';
import { writeScalar } from './yaml-dump/scalars.js';

export interface YamlDumpOptions {
  /** 2 to 9; the default is 2. */
  readonly indent?: number | undefined;
  /** The column past which lines are folded; the default is 80, and a negative width means never. */
  readonly width?: number | undefined;
  /** Brackets for all collections, for none (the default), or with null for those that hold only scalars. */
  readonly flowStyle?: boolean | null | undefined;
  readonly scalarStyle?: ScalarStyle | undefined;
  /** Text of several lines is written after a `|`. */
  readonly linesAsBlocks?: boolean | undefined;
  /** The default is true. */
  readonly sortKeys?: boolean | undefined;
  readonly explicitStart?: boolean | undefined;
  readonly explicitEnd?: boolean | undefined;
}

type Entry = readonly [Value, Value];
interface Place extends ScalarPlace {
  readonly inMapping?: boolean;
}

const MAX_SIMPLE_KEY_BYTES = 128;

/** YAML laid out as by PyYAML on libyaml, which is what Ansible writes. A value held twice is written twice. */
export function dumpYaml(value: Value, options: YamlDumpOptions = {}): string {
  const { indent = 2, width = 80 } = options;
  const step = indent >= 2 && indent <= 9 ? indent : 2;
  const output = new YamlOutput(step, width < 0 ? Infinity : width > 2 * step ? width : 80);
  assertDefined(value);
  if (options.explicitStart) output.token('---');
  new NodeWriter(output, options).node(value, { inFlow: false, isKey: false });
  output.startLine();
  return output.text + (options.explicitEnd || output.needsEndMarker ? '...\n' : '');
}

class NodeWriter {
  constructor(
    private readonly output: YamlOutput,
    private readonly options: YamlDumpOptions,
  ) {}

  node(value: Value, place: Place): void {
    if (Array.isArray(value)) {
      if (place.inFlow || this.prefersFlow(value))
        this.flow('[]', value, (item) => this.node(item, { inFlow: true, isKey: false }));
      else this.blockSequence(value, place);
    } else if (isMapping(value)) {
      const entries = this.options.sortKeys === false ? entriesOf(value) : sortedIfComparable(entriesOf(value));
      if (place.inFlow || this.prefersFlow(entries.flat()))
        this.flow('{}', entries, (entry) => this.entry(entry, true));
      else this.output.nested('block', () => entries.forEach((entry) => this.entry(entry, false)));
    } else this.scalar(value, place);
  }

  private prefersFlow(children: readonly Value[]): boolean {
    const { flowStyle = false, scalarStyle } = this.options;
    return children.length === 0 || (flowStyle ?? (!scalarStyle && !children.some(isCollection)));
  }

  private flow<Item>(brackets: string, items: readonly Item[], writeItem: (item: Item) => void): void {
    const { output } = this;
    output.openBracket(brackets.charAt(0));
    output.nested('flow', () =>
      items.forEach((item, index) => {
        if (index > 0) output.write(',');
        if (output.isPastWidth) output.startLine();
        writeItem(item);
      }),
    );
    output.write(brackets.charAt(1));
  }

  private blockSequence(items: readonly Value[], place: Place): void {
    const { output } = this;
    output.nested(place.inMapping && !output.inIndentation ? 'unindented' : 'block', () => {
      for (const item of items) {
        output.blockMark('-');
        this.node(item, { inFlow: false, isKey: false });
      }
    });
  }

  private entry([key, value]: Entry, inFlow: boolean): void {
    const { output } = this;
    const place = { inFlow, isKey: false, inMapping: true };
    if (isSimpleKey(key)) {
      if (!inFlow) output.startLine();
      this.node(key, { ...place, isKey: true });
      output.write(':');
    } else if (inFlow) {
      output.token('?');
      this.node(key, place);
      if (output.isPastWidth) output.startLine();
      output.token(':');
    } else {
      output.blockMark('?');
      this.node(key, place);
      output.blockMark(':');
    }
    this.node(value, place);
  }

  private scalar(value: Value, place: Place): void {
    const text = scalarText(value);
    const isString = isText(value);
    const { scalarStyle = '', linesAsBlocks } = this.options;
    const style = chooseStyle(text, isString, linesAsBlocks && text.includes('\n') ? '|' : scalarStyle, place);
    if (style && !isString) this.output.token('!');
    this.output.nested('flow', () => writeScalar(this.output, text, style, !place.isKey));
  }
}

function isCollection(value: Value): boolean {
  return Array.isArray(value) || isMapping(value);
}

function isText(value: Value): boolean {
  return /^str$|Unicode$|^Markup$/.test(typeName(value));
}

function isSimpleKey(key: Value): boolean {
  return !isCollection(key) && !LINE_BREAK.test(pyStr(key)) && Buffer.byteLength(pyStr(key)) <= MAX_SIMPLE_KEY_BYTES;
}

function sortedIfComparable(entries: readonly Entry[]): readonly Entry[] {
  try {
    return entries.toSorted(([left], [right]) => pyCompare(left, right));
  } catch (error) {
    if (error instanceof PyError) return entries;
    throw error;
  }
}

function scalarText(value: Value): string {
  if (value === null || typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (typeof value === 'number')
    return floatRepr(value)
      .replace(/inf|nan/, '.$&')
      .replace(/^(-?\d+)e/, '$1.0e');
  if (isText(value) || value instanceof PyDate) return pyStr(value);
  throw new PyError('TypeError', `a value of type '${typeName(value)}' cannot be written as YAML`);
}
