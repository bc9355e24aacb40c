import { groupBy } from '../../core/group-by.js';
import { count, seconds } from '../style.js';
import { markup, type Markup } from './markup.js';
import { stepName } from './profile.js';
import { durationOf, hasFailed, type Span, type Timeline } from './timeline.js';

const MOST_ROWS = 100;
const MOST_STEPS = 30;

/** Plays overlap, so a host may need several lanes. */
function lanesOf(spans: readonly Span[]): Span[][] {
  const lanes: Span[][] = [];
  for (const span of spans) {
    const free = lanes.find((lane) => lane.at(-1)!.endMs <= span.startMs);
    if (free) free.push(span);
    else lanes.push([span]);
  }
  return lanes;
}

/** Each step on the host where it failed or took longest. Of these the failed and the slowest, in the order of time. */
function notableSteps(spans: readonly Span[]): { shown: Span[]; others: number } {
  const byWeight = spans.toSorted(
    (left, right) => Number(hasFailed(right)) - Number(hasFailed(left)) || durationOf(right) - durationOf(left),
  );
  const steps = Array.from(groupBy(byWeight, (span) => span.taskId ?? span).values(), ([first]) => first!);
  const shown = steps.slice(0, MOST_STEPS).sort((left, right) => left.startMs - right.startMs);
  return { shown, others: steps.length - shown.length };
}

export function timelineSection(timeline: Timeline): Markup {
  const total = Math.max(1, timeline.ending.elapsedMs);
  const critical = new Set(timeline.criticalPath());
  const spans = timeline.spans.filter(({ status }) => status !== 'skipped');
  const hosts = [...new Set([null, ...[...spans.filter(hasFailed), ...critical, ...spans].map(({ host }) => host)])];
  const shown = hosts
    .slice(0, MOST_ROWS + 1)
    .sort((left, right) => (left ?? '').localeCompare(right ?? '', 'en', { numeric: true }));
  const percent = (milliseconds: number): string => ((100 * milliseconds) / total).toFixed(2);
  const bar = (span: Span): Markup =>
    markup`<div class="bar ${span.status}${critical.has(span) ? ' critical' : ''}" style="left:${percent(span.startMs)}%;width:${percent(durationOf(span))}%" title="${stepName(span)}: ${span.status}, ${seconds(durationOf(span))}"></div>`;
  const row = (label: Markup | string, own: readonly Span[]): Markup =>
    markup`<div class="row"><div>${label}</div><div>${lanesOf(own).map((lane) => markup`<div class="lane">${lane.map(bar)}</div>`)}</div></div>\n`;
  const stepRow = (span: Span): Markup =>
    row(markup`${stepName(span)} <span class="quiet">${seconds(durationOf(span))}</span>`, [span]);
  const hostRow = (name: string | null): Markup =>
    row(
      name ?? markup`<i>controller</i>`,
      spans.filter(({ host }) => host === name),
    );
  const steps = notableSteps(spans);
  const note = (number: number, noun: string): Markup | string =>
    number > 0 ? markup`<p class="quiet">Not shown: ${count(number, noun)}.</p>` : '';
  const keys = ['ok', 'changed', 'failed', 'ignored'].map((key) => markup`<span class="key ${key}">${key}</span> `);
  const ticks = [0, 1, 2, 3, 4].map((quarter) => markup`<span>${seconds((total * quarter) / 4)}</span>`);
  const leftOut = hosts.length - shown.length;
  return markup`<h2>Timeline</h2>
<p>${keys}<span class="key critical">on the critical path</span></p>
<div class="row"><div></div><div class="axis quiet">${ticks}</div></div>
${steps.shown.map(stepRow)}${note(steps.others, 'shorter step')}
<h3>By host</h3>
${shown.map(hostRow)}${note(leftOut, 'more host')}`;
}
