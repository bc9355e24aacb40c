import { asUtcDate, clockAt, DAY_MILLISECONDS, epochSeconds, formatOffset, MIDNIGHT } from './calendar.js';
import { MONTH_NAMES, padNumber, WEEKDAY_NAMES, type WallClock } from './calendar.js';

export interface Zone {
  /** Seconds east of UTC. */
  readonly offset: number;
  name(): string;
}

/** Directives that stand for several others, in the C locale. */
export const COMPOSITE_DIRECTIVES: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

type NumberField = readonly [value: number, width: number, padding?: string];

/** The C library's strftime, with GNU's flags. An unknown directive stays as it is. */
function formatClock(format: string, clock: WallClock, zone?: Zone): string {
  const numbers = numberFields(clock, zone);
  return format.replace(/%([-_0^]*)(\d*)[EO]?([^])/g, (directive, flags: string, width: string, letter: string) => {
    const number = numbers[letter];
    if (number) {
      const [value, defaultWidth, defaultPadding = '0'] = number;
      const padding = flags.includes('_') ? ' ' : flags.includes('0') ? '0' : defaultPadding;
      return flags.includes('-') ? String(value) : String(value).padStart(Number(width || defaultWidth), padding);
    }
    const composite = COMPOSITE_DIRECTIVES[letter];
    const text = composite ? formatClock(composite, clock, zone) : (textField(letter, clock, zone) ?? directive);
    return (flags.includes('^') ? text.toUpperCase() : text).padStart(Number(width));
  });
}

/** Python's `time.strftime` for an instant, in the controller's zone or in UTC. */
export function strftime(format: string, instant: Date, utc = false): string {
  const zone = utc ? { offset: 0, name: () => 'GMT' } : localZone(instant);
  return formatClock(format, clockAt(instant, utc), zone);
}

function localZone(instant: Date): Zone {
  const abbreviation = (locale: string): string =>
    new Intl.DateTimeFormat(locale, { timeZoneName: 'short' })
      .formatToParts(instant)
      .find((part) => part.type === 'timeZoneName')?.value ?? '';
  // Each locale knows the abbreviations of its own part of the world.
  const name = (): string =>
    ['en-US', 'en-GB', 'en-AU', 'en-IN'].map(abbreviation).find((text) => /^[A-Z]+$/.test(text)) ?? abbreviation('en');
  return { offset: -instant.getTimezoneOffset() * 60, name };
}

function textField(letter: string, clock: WallClock, zone: Zone | undefined): string | undefined {
  if (letter === 'Z') return zone?.name() ?? '';
  const weekday = WEEKDAY_NAMES[asUtcDate(clock).getUTCDay()];
  const month = MONTH_NAMES[clock.month - 1];
  const fields: Record<string, string | undefined> = {
    A: weekday,
    a: weekday?.slice(0, 3),
    B: month,
    b: month?.slice(0, 3),
    p: clock.hour < 12 ? 'AM' : 'PM',
    P: clock.hour < 12 ? 'am' : 'pm',
    z: zone ? formatOffset(zone.offset, '') : '',
    n: '\n',
    t: '\t',
    '%': '%',
  };
  return fields[letter];
}

function numberFields(clock: WallClock, zone: Zone | undefined): Record<string, NumberField> {
  const weekday = asUtcDate(clock).getUTCDay();
  const sinceMonday = (weekday + 6) % 7;
  const yearDay = daysSinceNewYear(clock);
  // An ISO week belongs to the year of its Thursday.
  const thursday = clockAt(asUtcDate({ ...clock, day: clock.day - sinceMonday + 3 }), true);
  return {
    C: [Math.floor(clock.year / 100), 2],
    Y: [clock.year, 1],
    y: [clock.year % 100, 2],
    G: [thursday.year, 1],
    g: [thursday.year % 100, 2],
    m: [clock.month, 2],
    d: [clock.day, 2],
    e: [clock.day, 2, ' '],
    j: [yearDay + 1, 3],
    H: [clock.hour, 2],
    k: [clock.hour, 2, ' '],
    I: [clock.hour % 12 || 12, 2],
    l: [clock.hour % 12 || 12, 2, ' '],
    M: [clock.minute, 2],
    S: [clock.second, 2],
    s: [epochSeconds(clock, zone?.offset), 1],
    u: [sinceMonday + 1, 1],
    w: [weekday, 1],
    U: [Math.floor((yearDay + 7 - weekday) / 7), 2],
    W: [Math.floor((yearDay + 7 - sinceMonday) / 7), 2],
    V: [Math.floor(daysSinceNewYear(thursday) / 7) + 1, 2],
  };
}

function daysSinceNewYear(clock: WallClock): number {
  const newYear = asUtcDate({ year: clock.year, month: 1, day: 1, ...MIDNIGHT });
  return Math.floor((asUtcDate(clock).getTime() - newYear.getTime()) / DAY_MILLISECONDS);
}

/** `datetime.strftime`, which also knows microseconds. */
export function formatDateTime(format: string, clock: WallClock, zone?: Zone): string {
  const filled = format.replace(/%[%f]/g, (directive) =>
    directive === '%f' ? padNumber(clock.microsecond, 6) : directive,
  );
  return formatClock(filled, clock, zone);
}
