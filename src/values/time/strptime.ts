import { PyDateTime } from '../datetime.js';
import { PyError } from '../errors.js';
import { asUtcDate, clockAt, MIDNIGHT, MONTH_NAMES, WEEKDAY_NAMES, type CalendarDay } from './calendar.js';
import { COMPOSITE_DIRECTIVES } from './strftime.js';

type Fields = Readonly<Record<string, string | undefined>>;

const abbreviated = (names: string[]): string[] => names.map((name) => name.slice(0, 3));
const DAY_OF_MONTH = '3[01]|[12]\\d|0?[1-9]| [1-9]';
const ONE_TO_TWELVE = '1[0-2]|0?[1-9]';

const DIRECTIVES: Readonly<Record<string, string>> = {
  Y: '\\d{4}',
  y: '\\d\\d',
  m: ONE_TO_TWELVE,
  d: DAY_OF_MONTH,
  e: DAY_OF_MONTH,
  j: '\\d{1,3}',
  H: '2[0-3]|[01]?\\d',
  I: ONE_TO_TWELVE,
  M: '[0-5]?\\d',
  S: '[0-5]?\\d',
  f: '\\d{1,6}',
  p: 'am|pm',
  w: '[0-6]',
  u: '[1-7]',
  z: '[+-]\\d\\d:?[0-5]\\d|Z',
  Z: '[a-z]{3,5}',
  A: WEEKDAY_NAMES.join('|'),
  a: abbreviated(WEEKDAY_NAMES).join('|'),
  B: MONTH_NAMES.join('|'),
  b: abbreviated(MONTH_NAMES).join('|'),
};

/** Python's `datetime.strptime`. */
export function strptime(text: string, format: string): PyDateTime {
  const found = new RegExp(`^${formatToRegex(format)}$`, 'i').exec(text);
  if (!found) throw new PyError('ValueError', `time data '${text}' does not match format '${format}'`);
  const fields: Fields = found.groups ?? {};
  const afternoon = fields.p?.toLowerCase() === 'pm' ? 12 : 0;
  const time = {
    hour: fields.I ? (Number(fields.I) % 12) + afternoon : Number(fields.H ?? 0),
    minute: Number(fields.M ?? 0),
    second: Number(fields.S ?? 0),
    microsecond: Number((fields.f ?? '').padEnd(6, '0')),
  };
  return new PyDateTime({ ...calendarDay(fields), ...time }, fields.z ? offsetSeconds(fields.z) : undefined);
}

function formatToRegex(format: string): string {
  const seen = new Set<string>();
  return format
    .replace(/%([%cxX])/g, (directive, letter: string) => COMPOSITE_DIRECTIVES[letter] ?? directive)
    .replace(/%([^]?)|\s+|\W/g, (token, letter?: string) => {
      if (letter === undefined) return /\s/.test(token) ? '\\s+' : `\\${token}`;
      if (letter === '%') return letter;
      if (!DIRECTIVES[letter] || seen.has(letter)) {
        throw new PyError('ValueError', `'%${letter}' is repeated or not supported in the format '${format}'`);
      }
      seen.add(letter);
      return `(?<${letter}>${DIRECTIVES[letter]})`;
    });
}

function calendarDay(fields: Fields): CalendarDay {
  const shortYear = Number(fields.y);
  const year = fields.y ? shortYear + (shortYear < 69 ? 2000 : 1900) : Number(fields.Y ?? 1900);
  if (fields.j) return clockAt(asUtcDate({ year, month: 1, day: Number(fields.j), ...MIDNIGHT }), true);
  const monthName = (fields.B ?? fields.b)?.toLowerCase();
  const month = monthName ? MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1 : fields.m;
  return { year, month: Number(month ?? 1), day: Number(fields.d ?? fields.e ?? 1) };
}

function offsetSeconds(text: string): number {
  if (text.length === 1) return 0;
  return (text.startsWith('-') ? -60 : 60) * (Number(text.slice(1, 3)) * 60 + Number(text.slice(-2)));
}
