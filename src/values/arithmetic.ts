import { isNumeric } from './compare.js';
import { PyError } from './errors.js';
import { checkLimit, repeatText } from './limits.js';
import { absolute, bitLength } from './numbers.js';
import { percentFormat } from './percent-format.js';
import { typeName } from './text.js';
import { Undefined } from './undefined.js';
import { PyObject, Tuple, tuple, type ArithmeticOperator, type Value } from './value.js';

const LARGE = 1n << 64n;

const ON_FLOATS: Readonly<Record<ArithmeticOperator, (left: number, right: number) => number>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '//': (left, right) => Math.round((left - floatRemainder(left, right)) / right),
  '%': floatRemainder,
  '**': floatPower,
};

/** Python's binary operators. */
export function operate(operator: ArithmeticOperator, left: Value, right: Value): Value {
  if (isNumeric(left) && isNumeric(right)) {
    if (Number(right) === 0 && (operator === '/' || operator === '//' || operator === '%')) {
      throw new PyError('ZeroDivisionError', 'division by zero');
    }
    const isFloat = typeof left === 'number' || typeof right === 'number';
    return isFloat
      ? ON_FLOATS[operator](Number(left), Number(right))
      : onIntegers(operator, BigInt(left), BigInt(right));
  }
  const result =
    onSequences(operator, left, right) ??
    (left instanceof PyObject ? left.operate?.(operator, right, false) : undefined) ??
    (right instanceof PyObject ? right.operate?.(operator, left, true) : undefined);
  if (result !== undefined) return result;
  const hasText = typeof left === 'string' || typeof right === 'string';
  throw new PyError(
    'TypeError',
    `unsupported operand type(s) for ${operator}: '${typeName(left)}' and '${typeName(right)}'`,
    hasText ? 'Turn text into a number with `| int`, or join texts with `~`.' : undefined,
  );
}

/** Python's unary `-` and `+`. */
export function applySign(sign: '-' | '+', value: Value): Value {
  if (value instanceof Undefined) value.fail();
  if (!isNumeric(value)) throw new PyError('TypeError', `bad operand type for unary ${sign}: '${typeName(value)}'`);
  const number = typeof value === 'boolean' ? BigInt(value) : value;
  return sign === '-' ? -number : number;
}

function onIntegers(operator: ArithmeticOperator, left: bigint, right: bigint): Value {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      if (absolute(left) > LARGE) checkLimit('bits in an integer', bitLength(left) + bitLength(right));
      return left * right;
    case '/':
      return Number(left) / Number(right);
    case '//':
      return (left - floorRemainder(left, right)) / right;
    case '%':
      return floorRemainder(left, right);
    case '**':
      if (right < 0n) return floatPower(Number(left), Number(right));
      checkLimit('bits in an integer', absolute(left) > 1n ? (bitLength(left) - 1) * Number(right) : 0);
      return left ** right;
  }
}

function floorRemainder(left: bigint, right: bigint): bigint {
  return ((left % right) + right) % right;
}

/** Has the sign of the divisor. */
function floatRemainder(left: number, right: number): number {
  const remainder = left % right;
  if (remainder === 0) return right < 0 ? -0 : 0;
  return remainder < 0 === right < 0 ? remainder : remainder + right;
}

function floatPower(base: number, exponent: number): number {
  const result = base ** exponent;
  if (Number.isFinite(result) || !Number.isFinite(base) || !Number.isFinite(exponent)) return result;
  throw new PyError('OverflowError', 'the power is out of range, or not a real number');
}

function onSequences(operator: ArithmeticOperator, left: Value, right: Value): Value | undefined {
  if (operator === '*') return repeat(left, right) ?? repeat(right, left);
  if (operator === '%') return typeof left === 'string' ? percentFormat(left, right) : undefined;
  if (operator !== '+') return undefined;
  if (typeof left === 'string' && typeof right === 'string') {
    checkLimit('characters in a text', left.length + right.length);
    return left + right;
  }
  if (!Array.isArray(left) || !Array.isArray(right) || typeName(left) !== typeName(right)) return undefined;
  checkLimit('items in a list', left.length + right.length);
  return left instanceof Tuple ? tuple([...left, ...right]) : [...left, ...right];
}

function repeat(sequence: Value, times: Value): Value | undefined {
  if (typeof times !== 'bigint' && typeof times !== 'boolean') return undefined;
  if (typeof sequence === 'string') return repeatText(sequence, Number(times));
  if (!Array.isArray(sequence)) return undefined;
  const length = sequence.length * Math.max(0, Number(times));
  checkLimit('items in a list', length);
  const items = Array.from({ length }, (_, index) => sequence[index % sequence.length]!);
  return sequence instanceof Tuple ? tuple(items) : items;
}
