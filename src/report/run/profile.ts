import { clip, count, oneLine, seconds, table, type Paint } from '../style.js';
import { durationOf, type Span, type Timeline } from './timeline.js';

const SLOWEST_SHOWN = 10;
/** Steps on the critical path below this share of the run are summed up in one row. */
const LEAST_SHARE = 0.01;

export interface ProfileSection {
  readonly title: string;
  /** Time, share of the run, host and step. */
  readonly rows: readonly (readonly string[])[];
}

export function stepName({ play, name }: Span): string {
  return play ? `${play}: ${name}` : name;
}

export function profileOf(timeline: Timeline): ProfileSection[] {
  const total = Math.max(1, timeline.ending.elapsedMs);
  const cost = (milliseconds: number): string[] => [
    seconds(milliseconds),
    `${Math.round((100 * milliseconds) / total)}%`,
  ];
  const row = (span: Span): string[] => [...cost(durationOf(span)), span.host ?? '-', stepName(span)];
  const path = timeline.criticalPath();
  const long = path.filter((span) => durationOf(span) >= total * LEAST_SHARE);
  const rest = total - long.reduce((sum, span) => sum + durationOf(span), 0);
  const others =
    long.length < path.length ? [[...cost(rest), '-', count(path.length - long.length, 'short step')]] : [];
  return [
    { title: `Critical path (${seconds(total)})`, rows: [...long.map(row), ...others] },
    { title: 'Slowest steps', rows: timeline.slowestSteps().slice(0, SLOWEST_SHOWN).map(row) },
  ];
}

export function formatProfile(timeline: Timeline, paint: Paint, width: number): string[] {
  return profileOf(timeline).flatMap(({ title, rows }) => [
    '',
    paint('bold', title),
    ...table(rows.map(([time, share, ...texts]) => [time!.padStart(8), share!.padStart(4), ...texts.map(oneLine)])).map(
      (line) => clip(line, width),
    ),
  ]);
}
