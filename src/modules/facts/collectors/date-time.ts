import { sh } from '../../../transport/command.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';

interface Season {
  readonly name: string;
  /** Ahead of UTC. */
  readonly minutes: number;
}

const ZONE_RULE = /^([A-Za-z]{3,}|<[\w+-]+>)([+-]?[\d:]+)(?:([A-Za-z]{3,}|<[\w+-]+>)([+-]?[\d:]+)?)?(?:,.*)?$/;

function minutesOf(offset: string): number {
  const [hours = 0, minutes = 0] = offset.replace(/^[+-]/, '').split(':').map(Number);
  return (offset.startsWith('-') ? -1 : 1) * (hours * 60 + minutes);
}

/** The times of a POSIX rule such as `CET-1CEST,M3.5.0,M10.5.0/3`, summer's last. A rule counts its hours westwards. */
function seasonsOf(rule: string): Season[] {
  const [, standard, offset, other, otherOffset] = ZONE_RULE.exec(rule.trim()) ?? [];
  if (!standard || !offset) return [];
  const season = (name: string, west: number): Season => ({ name: name.replace(/[<>]/g, ''), minutes: -west });
  const west = minutesOf(offset);
  const others = other ? [season(other, otherOffset ? minutesOf(otherOffset) : west - 60)] : [];
  return [season(standard, west), ...others].sort((a, b) => a.minutes - b.minutes);
}

export const dateTime: Collector = {
  names: ['date_time'],
  minimal: true,
  commands: {
    date: sh`date '+%Y %m %d %H %M %S %A %w %W %s %z %Z %N'`,
    // A zone's file ends in its rule. `date` cannot be asked for another season on BSD, nor for names on early uutils.
    zone: sh`zone=\${TZ-/etc/localtime}; zone=\${zone#:}
case $zone in /*) file=$zone ;; *) file=\${TZDIR:-/usr/share/zoneinfo}/$zone ;; esac
if [ -f "$file" ]; then tail -n 1 "$file"; else echo "$zone"; fi`,
  },
  collect(survey) {
    const now = words(survey.output('date'));
    const [year, month, day, hour, minute, second, weekday, weekdayNumber, week, epoch, offset, zone, fraction] = now;
    if (epoch === undefined) return {};
    const micro = /^\d{6}/.exec(fraction ?? '')?.[0] ?? '000000';
    const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
    const basic = `${year}${month}${day}T${hour}${minute}${second}`;
    const seasons = seasonsOf(survey.output('zone'));
    const current = seasons.find(({ minutes }) => minutes === minutesOf(offset!.replace(/\d\d$/, ':$&')));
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
        tz: current?.name ?? zone,
        tz_dst: seasons.at(-1)?.name ?? zone,
        tz_offset: offset,
      },
    };
  },
};
