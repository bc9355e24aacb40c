import { entriesOf } from '../../../values/collections.js';
import { isMapping, isNumeric, pyCompare } from '../../../values/compare.js';
import { splitLines } from '../../../values/strings.js';
import { pyRepr, typeName } from '../../../values/text.js';
import { Tuple, tuple, type Value } from '../../../values/value.js';

const WIDTH = 80;

/** Python's `pprint.pformat`. */
export function prettyPrint(value: Value): string {
  const sorted = withSortedKeys(value);
  if (typeof sorted !== 'string' || pyRepr(sorted).length <= WIDTH) return layOut(sorted, 0, 0);
  const pieces = textPieces(sorted, 1, 1);
  return pieces.length === 1 ? pieces[0]! : `(${pieces.join('\n ')})`;
}

function withSortedKeys(value: Value): Value {
  if (Array.isArray(value))
    return value instanceof Tuple ? tuple(value.map(withSortedKeys)) : value.map(withSortedKeys);
  if (!isMapping(value)) return value;
  const entries = entriesOf(value).sort(([left], [right]) => compareKeys(left, right));
  return new Map(entries.map(([key, item]) => [key, withSortedKeys(item)]));
}

function compareKeys(left: Value, right: Value): number {
  const areComparable = typeName(left) === typeName(right) || (isNumeric(left) && isNumeric(right));
  return areComparable ? pyCompare(left, right) : pyCompare(typeName(left), typeName(right));
}

/** `reserved` is the room for the commas and brackets that will follow on the last line. */
function layOut(value: Value, column: number, reserved: number): string {
  const flat = pyRepr(value);
  if (column + flat.length + reserved <= WIDTH) return flat;
  if (typeof value === 'string') return textPieces(value, column, reserved).join(`\n${' '.repeat(column)}`);
  if (!Array.isArray(value) && !(value instanceof Map)) return flat;
  const closing = value instanceof Tuple && value.length === 1 ? ',)' : flat.at(-1)!;
  const entries = Array.from<readonly [Value, Value]>(value.entries());
  const lines = entries.map(([key, item], index) => {
    const label = value instanceof Map ? `${pyRepr(key)}: ` : '';
    const after = index === entries.length - 1 ? reserved + closing.length : 1;
    return label + layOut(item, column + 1 + label.length, after);
  });
  return flat[0]! + lines.join(`,\n${' '.repeat(column + 1)}`) + closing;
}

/** A long text as adjacent literals, broken after blanks and at line ends. */
function textPieces(text: string, column: number, reserved: number): string[] {
  const lines = splitLines(text, true);
  if (lines.length === 0) return [pyRepr(text)];
  return lines.flatMap((line, lineIndex) => {
    const words = line.match(/\S+\s*|\s+/g)!;
    const pieces = [''];
    words.forEach((word, index) => {
      const isLast = lineIndex === lines.length - 1 && index === words.length - 1;
      const fits = column + pyRepr(pieces.at(-1)! + word).length + (isLast ? reserved : 0) <= WIDTH;
      pieces.push(fits ? pieces.pop()! + word : word);
    });
    return pieces.filter((piece) => piece !== '').map(pyRepr);
  });
}
