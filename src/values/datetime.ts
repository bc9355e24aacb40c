import { defineFunction, expectInteger, expectText, PyFunction, REQUIRED, type Keywords } from './callable.js';
import { PyError } from './errors.js';
import { asUtcDate, clockAt, clockFromMicroseconds, clockToMicroseconds, epochSeconds } from './time/calendar.js';
import { formatOffset, MIDNIGHT, padNumber, type CalendarDay, type WallClock } from './time/calendar.js';
import { formatDateTime, type Zone } from './time/strftime.js';
import { PyTimeDelta } from './time/timedelta.js';
import { PyObject, type ArithmeticOperator, type Value } from './value.js';

export { strftime } from './time/strftime.js';

const DATE_FIELDS = ['year', 'month', 'day'] as const;
const CLOCK_FIELDS = [...DATE_FIELDS, 'hour', 'minute', 'second', 'microsecond'] as const;

export class PyDate extends PyObject {
  readonly typeName: string = 'date';
  readonly clock: WallClock;
  protected readonly fields: readonly (keyof WallClock)[] = DATE_FIELDS;

  constructor(day: CalendarDay, time: Omit<WallClock, keyof CalendarDay> = MIDNIGHT) {
    super();
    this.clock = { ...time, year: day.year, month: day.month, day: day.day };
    const normalized = day.year >= 1 && day.year <= 9999 && clockFromMicroseconds(clockToMicroseconds(this.clock));
    const wrong = normalized ? CLOCK_FIELDS.findLast((field) => normalized[field] !== this.clock[field]) : 'year';
    if (wrong) throw new PyError('ValueError', `${wrong} ${this.clock[wrong]} is out of range`);
  }

  isoFormat(_separator?: string): string {
    return `${padNumber(this.clock.year, 4)}-${padNumber(this.clock.month)}-${padNumber(this.clock.day)}`;
  }

  toText(): string {
    return this.isoFormat(' ');
  }

  override toRepr(): string {
    return `datetime.date(${DATE_FIELDS.map((field) => this.clock[field]).join(', ')})`;
  }

  override format(specification: string): string {
    return specification ? formatDateTime(specification, this.clock, this.zone) : this.toText();
  }

  override attribute(name: string): Value | undefined {
    const sinceMonday = BigInt((asUtcDate(this.clock).getUTCDay() + 6) % 7);
    switch (name) {
      case 'strftime':
        return defineFunction(
          name,
          { format: REQUIRED },
          ({ format }) => expectText(format) && this.format(expectText(format)),
        );
      case 'isoformat':
        return defineFunction(name, {}, () => this.isoFormat());
      case 'ctime':
        return defineFunction(name, {}, () => this.format('%c'));
      case 'weekday':
        return defineFunction(name, {}, () => sinceMonday);
      case 'isoweekday':
        return defineFunction(name, {}, () => sinceMonday + 1n);
      case 'replace':
        return new PyFunction(name, (args, keywords) => this.replace(args, keywords));
    }
    const field = this.fields.find((candidate) => candidate === name);
    return field && BigInt(this.clock[field]);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return this.isSameKind(other) ? Number(this.instant - other.instant) : undefined;
  }

  override operate(operator: ArithmeticOperator, other: Value, reflected: boolean): Value | undefined {
    const subtracts = operator === '-' && !reflected;
    if (subtracts && this.isSameKind(other)) return new PyTimeDelta(this.instant - other.instant);
    if (!(other instanceof PyTimeDelta) || (operator !== '+' && !subtracts)) return undefined;
    const shift = subtracts ? -other.totalMicroseconds : other.totalMicroseconds;
    return this.withClock(clockFromMicroseconds(clockToMicroseconds(this.clock) + shift));
  }

  protected get zone(): Zone | undefined {
    return undefined;
  }

  protected withClock(clock: WallClock): PyDate {
    return new PyDate(clock);
  }

  private get instant(): bigint {
    return clockToMicroseconds(this.clock) - BigInt(this.zone?.offset ?? 0) * 1_000_000n;
  }

  /** Python relates neither dates to datetimes, nor times with an offset to times without. */
  private isSameKind(other: Value): other is PyDate {
    return other instanceof PyDate && other.typeName === this.typeName && !other.zone === !this.zone;
  }

  private replace(args: readonly Value[], keywords: Keywords): PyDate {
    const clock = { ...this.clock };
    for (const [name, value] of [...args.map((arg, index) => [this.fields[index], arg] as const), ...keywords]) {
      const field = this.fields.find((candidate) => candidate === name);
      if (!field) throw new PyError('TypeError', `replace() takes only ${this.fields.join(', ')}`);
      clock[field] = expectInteger(value);
    }
    return this.withClock(clock);
  }
}

export class PyDateTime extends PyDate {
  override readonly typeName = 'datetime';
  protected override readonly fields = CLOCK_FIELDS;

  constructor(
    clock: WallClock,
    /** Seconds east of UTC; undefined for a time in no particular zone. */
    readonly utcOffset?: number,
  ) {
    super(clock, clock);
  }

  override isoFormat(separator = 'T', timespec = 'auto'): string {
    const offset = this.utcOffset === undefined ? '' : formatOffset(this.utcOffset, ':');
    return super.isoFormat() + separator + this.timeText(timespec) + offset;
  }

  override toRepr(): string {
    const { second, microsecond } = this.clock;
    const shown = CLOCK_FIELDS.slice(0, microsecond ? 7 : second ? 6 : 5).map((field) => String(this.clock[field]));
    if (this.utcOffset !== undefined) {
      const delta = new PyTimeDelta(BigInt(this.utcOffset) * 1_000_000n);
      shown.push(`tzinfo=datetime.timezone${this.utcOffset ? `(${delta.toRepr()})` : '.utc'}`);
    }
    return `datetime.datetime(${shown.join(', ')})`;
  }

  override attribute(name: string): Value | undefined {
    switch (name) {
      case 'isoformat':
        return defineFunction(name, { sep: 'T', timespec: 'auto' }, ({ sep, timespec }) =>
          this.isoFormat(expectText(sep), expectText(timespec)),
        );
      case 'timestamp':
        return defineFunction(name, {}, () => epochSeconds(this.clock, this.utcOffset) + this.clock.microsecond / 1e6);
      case 'date':
        return defineFunction(name, {}, () => new PyDate(this.clock));
      case 'time':
        return defineFunction(name, {}, () => this.timeText('auto'));
      case 'fromtimestamp':
      case 'utcfromtimestamp':
        return defineFunction(name, { timestamp: REQUIRED }, ({ timestamp }) => {
          const seconds = typeof timestamp === 'number' ? timestamp : expectInteger(timestamp);
          return new PyDateTime(clockAt(new Date(seconds * 1000), name === 'utcfromtimestamp'));
        });
      default:
        return super.attribute(name);
    }
  }

  protected override get zone(): Zone | undefined {
    const offset = this.utcOffset;
    return offset === undefined ? undefined : { offset, name: () => `UTC${offset ? formatOffset(offset, ':') : ''}` };
  }

  protected override withClock(clock: WallClock): PyDateTime {
    return new PyDateTime(clock, this.utcOffset);
  }

  private timeText(timespec: string): string {
    const lengths = {
      auto: this.clock.microsecond ? 15 : 8,
      hours: 2,
      minutes: 5,
      seconds: 8,
      milliseconds: 12,
      microseconds: 15,
    };
    const length = new Map(Object.entries(lengths)).get(timespec);
    if (length === undefined) throw new PyError('ValueError', `Unknown timespec value '${timespec}'`);
    return this.format('%T.%f').slice(0, length);
  }
}

export function currentDateTime(utc: boolean): PyDateTime {
  return new PyDateTime(clockAt(new Date(), utc));
}
