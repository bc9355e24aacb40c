import { sh } from '../../../transport/command.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';

export const dateTime: Collector = {
  names: ['date_time'],
  minimal: true,
  commands: {
    // January and July tell the name of summer time, in either hemisphere.
    date: sh`now=$(date '+%Y %m %d %H %M %S %A %w %W %s %z %Z %N'); echo "$now"
case $now in *UTC*) ;; *) for month in 01 07; do date -d "\${now%% *}-$month-15 12:00" '+%z %Z'; done ;; esac`,
  },
  collect(survey) {
    const [now = [], ...seasons] = survey.output('date').trim().split('\n').map(words);
    const [year, month, day, hour, minute, second, weekday, weekdayNumber, week, epoch, offset, zone, fraction] = now;
    if (epoch === undefined) return {};
    const micro = /^\d{6}/.exec(fraction ?? '')?.[0] ?? '000000';
    const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
    const basic = `${year}${month}${day}T${hour}${minute}${second}`;
    const [summer] = seasons.toSorted(([a], [b]) => Number(b) - Number(a));
    return {
      date_time: {
        year,
        month,
        weekday,
        weekday_number: weekdayNumber,
        weeknumber: week,
        day,
        hour,
        minute,
        second,
        epoch,
        epoch_int: epoch,
        date: `${year}-${month}-${day}`,
        time: `${hour}:${minute}:${second}`,
        iso8601_micro: `${utc}.${micro}Z`,
        iso8601: `${utc}Z`,
        iso8601_basic: basic + micro,
        iso8601_basic_short: basic,
        tz: zone,
        tz_dst: summer?.[1] ?? zone,
        tz_offset: offset,
      },
    };
  },
};
