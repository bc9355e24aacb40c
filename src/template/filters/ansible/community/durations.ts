import { expectInteger, expectText } from '../../../../values/callable.js';
import { roundToPlaces } from '../../../../values/numbers.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, type Filter } from '../../../plugins.js';
import { invalid } from '../arguments.js';

type Calendar = Readonly<Record<keyof typeof CALENDAR, Value>>;

const CALENDAR = { year: 365n, month: 30n };
const DAY = 86_400_000;

function unitMilliseconds(unit: string, { year, month }: Calendar): number {
  const units: [RegExp, number][] = [
    [/^(?:ms|(?:msec|msecond|millisecond)s?)$/, 1],
    [/^(?:s|(?:sec|second)s?)$/, 1000],
    [/^(?:m|min|minute)s?$/, 60_000],
    [/^(?:h|hour)s?$/, 3_600_000],
    [/^(?:d|day)s?$/, DAY],
    [/^(?:w|week)s?$/, 7 * DAY],
    [/^(?:mo|month)s?$/, expectInteger(month) * DAY],
    [/^(?:y|year)s?$/, expectInteger(year) * DAY],
  ];
  return units.find(([names]) => names.test(unit))?.[1] ?? invalid(`'${unit}' is not a unit of time`);
}

function toUnit(duration: Value, unit: string, calendar: Calendar): Value {
  let milliseconds = 0;
  for (const part of expectText(duration).match(/\S+/g) ?? []) {
    const [, amount, name = ''] = /^(-?\d+)(\w+)/.exec(part) ?? invalid(`'${part}' is not a duration such as 90s`);
    milliseconds += Number(amount) * unitMilliseconds(name, calendar);
  }
  return roundToPlaces(milliseconds / unitMilliseconds(unit, calendar), 12);
}

export const durationFilters: Record<string, Filter> = {
  to_time_unit: defineFilter({ unit: 'ms', ...CALENDAR }, (input, args) => toUnit(input, expectText(args.unit), args)),
  ...Object.fromEntries(
    ['milliseconds', 'seconds', 'minutes', 'hours', 'days', 'weeks', 'months', 'years'].map((unit) => [
      `to_${unit}`,
      defineFilter(CALENDAR, (input, calendar) => toUnit(input, unit, calendar)),
    ]),
  ),
};
