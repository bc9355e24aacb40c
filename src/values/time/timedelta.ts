import { defineFunction } from '../callable.js';
import { PyObject, type ArithmeticOperator, type Value } from '../value.js';
import { padNumber } from './calendar.js';

const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;

export class PyTimeDelta extends PyObject {
  readonly typeName = 'timedelta';

  constructor(readonly totalMicroseconds: bigint) {
    super();
  }

  /** Only the days can be negative. */
  get parts(): { days: bigint; seconds: bigint; microseconds: bigint } {
    const rest = ((this.totalMicroseconds % DAY) + DAY) % DAY;
    return { days: (this.totalMicroseconds - rest) / DAY, seconds: rest / SECOND, microseconds: rest % SECOND };
  }

  toText(): string {
    const { days, seconds, microseconds } = this.parts;
    const dayText = days ? `${days} day${days === 1n || days === -1n ? '' : 's'}, ` : '';
    const fraction = microseconds ? `.${padNumber(microseconds, 6)}` : '';
    return `${dayText}${seconds / 3600n}:${padNumber((seconds / 60n) % 60n)}:${padNumber(seconds % 60n)}${fraction}`;
  }

  override toRepr(): string {
    const given = Object.entries(this.parts).filter(([, amount]) => amount !== 0n);
    return `datetime.timedelta(${given.map(([name, amount]) => `${name}=${amount}`).join(', ') || '0'})`;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'total_seconds') return defineFunction(name, {}, () => Number(this.totalMicroseconds) / 1e6);
    return new Map(Object.entries(this.parts)).get(name);
  }

  override isTruthy(): boolean {
    return this.totalMicroseconds !== 0n;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof PyTimeDelta ? Number(this.totalMicroseconds - other.totalMicroseconds) : undefined;
  }

  override operate(operator: ArithmeticOperator, other: Value, reflected: boolean): Value | undefined {
    const own = this.totalMicroseconds;
    if (operator === '*' && typeof other === 'bigint') return new PyTimeDelta(own * other);
    if (reflected || !(other instanceof PyTimeDelta)) return undefined;
    if (operator === '+') return new PyTimeDelta(own + other.totalMicroseconds);
    if (operator === '-') return new PyTimeDelta(own - other.totalMicroseconds);
    return operator === '/' && other.isTruthy() ? Number(own) / Number(other.totalMicroseconds) : undefined;
  }
}
