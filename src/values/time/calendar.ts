export interface CalendarDay {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/** What a wall clock and a calendar show, in no particular zone. */
export interface WallClock extends CalendarDay {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
}

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, microsecond: 0 };
export const DAY_MILLISECONDS = 86_400_000;
export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The Date whose UTC fields show this clock, to the second. */
export function asUtcDate({ year, month, day, hour, minute, second }: WallClock): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  date.setUTCHours(hour, minute, second);
  return date;
}

export function clockToMicroseconds(clock: WallClock): bigint {
  return BigInt(asUtcDate(clock).getTime()) * 1000n + BigInt(clock.microsecond);
}

export function clockFromMicroseconds(total: bigint): WallClock {
  const fraction = ((total % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const date = new Date(Number((total - fraction) / 1000n));
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Number(fraction),
  };
}

/** What the controller's clock, or one in UTC, shows at an instant. */
export function clockAt(instant: Date, utc: boolean): WallClock {
  const offsetMinutes = utc ? 0 : -instant.getTimezoneOffset();
  return clockFromMicroseconds(BigInt(instant.getTime() + offsetMinutes * 60_000) * 1000n);
}

/** Seconds since 1970. A clock with no offset is the controller's. */
export function epochSeconds(clock: WallClock, utcOffset: number | undefined): number {
  if (utcOffset !== undefined) return asUtcDate(clock).getTime() / 1000 - utcOffset;
  return new Date(clock.year, clock.month - 1, clock.day, clock.hour, clock.minute, clock.second).getTime() / 1000;
}

export function padNumber(number: number | bigint, width = 2): string {
  return String(number).padStart(width, '0');
}

export function formatOffset(seconds: number, separator: string): string {
  const minutes = Math.floor(Math.abs(seconds) / 60);
  return `${seconds < 0 ? '-' : '+'}${padNumber(Math.floor(minutes / 60))}${separator}${padNumber(minutes % 60)}`;
}
