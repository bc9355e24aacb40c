import { PyDate, PyDateTime } from '../datetime.js';

const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?)?$/;

/** Undefined if the text has another form. Throws a PyError for a day or time that does not exist. */
export function readTimestamp(text: string): PyDate | undefined {
  const [, year, month, day, hour, minute, second, fraction = '', zone] = TIMESTAMP.exec(text) ?? [];
  if (year === undefined) return undefined;
  const date = { year: Number(year), month: Number(month), day: Number(day) };
  if (hour === undefined) return new PyDate(date);
  const microsecond = Number(fraction.slice(0, 6).padEnd(6, '0'));
  const clock = { ...date, hour: Number(hour), minute: Number(minute), second: Number(second), microsecond };
  return new PyDateTime(clock, zone === undefined ? undefined : offsetSeconds(zone));
}

function offsetSeconds(zone: string): number {
  const [hours = 0, minutes = 0] = zone.slice(1).split(':').map(Number);
  const seconds = hours * 3600 + minutes * 60;
  return zone.startsWith('-') ? 0 - seconds : seconds;
}
