import type { FileDiff, Finding } from '../../core/public-events.js';
import type { PlannedChange } from '../../operations/plan/change-log.js';
import { count, seconds } from '../style.js';
import { markup, type Markup } from './markup.js';
import { PAGE_STYLE } from './page-style.js';
import { timelineSection } from './page-timeline.js';
import { profileOf, stepName, type ProfileSection } from './profile.js';
import { hasFailed, type Span, type Timeline } from './timeline.js';

type ShownChange = Omit<PlannedChange, 'interruptions'>;

const LINE_CLASSES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'quiet' };

function section(title: string, items: readonly Markup[]): Markup | string {
  return items.length > 0 ? markup`<h2>${title}</h2>\n${items}` : '';
}

function findingBlock({ code, severity, message, evidence, fix, source, causedBy }: Finding): Markup {
  return markup`<div class="finding ${severity}"><p><b>${severity} [${code}]</b> ${message}</p>${[
    source ? markup`<p class="quiet">at ${source}</p>` : '',
    causedBy ? markup`<p class="quiet">caused by ${causedBy}</p>` : '',
    evidence.length > 0 ? markup`<pre>${evidence.join('\n')}</pre>` : '',
    fix ? markup`<p>Fix: ${fix}</p>` : '',
  ]}</div>\n`;
}

function failureBlock(span: Span): Markup {
  return markup`<div class="finding error"><p><b>${span.host ?? ''}</b> ${stepName(span)}</p><pre>${span.message}</pre></div>\n`;
}

function profileSection({ title, rows }: ProfileSection): Markup {
  const cells = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  return markup`<h2>${title}</h2>\n<table>${cells}</table>\n`;
}

function diffBlock({ name, patch }: FileDiff): Markup {
  const lines = (patch || 'only a secret changes')
    .split('\n')
    .map((line) => markup`<span class="${LINE_CLASSES[line.charAt(0)] ?? ''}">${line}</span>\n`);
  return markup`<pre><b>${name}</b>\n${lines}</pre>`;
}

/** Hosts on which a task did the very same are shown once. */
function changeBlocks(changes: readonly ShownChange[]): Markup[] {
  const groups = new Map<string, { change: ShownChange; hosts: string[] }>();
  for (const change of changes) {
    const key = JSON.stringify([change.task, change.steps, change.diffs]);
    if (!groups.has(key)) groups.set(key, { change, hosts: [] });
    if (change.host !== null) groups.get(key)!.hosts.push(change.host);
  }
  return Array.from(groups.values(), ({ change: { task, steps, diffs }, hosts }) => {
    const heading = markup`${task} <span class="quiet">${hosts.join(', ')}</span>`;
    if (steps.length + diffs.length === 0) return markup`<div>${heading}</div>\n`;
    const list = steps.length > 0 ? markup`<ul>${steps.map((step) => markup`<li>${step}</li>`)}</ul>` : '';
    return markup`<details open><summary>${heading}</summary>${list}${diffs.map(diffBlock)}</details>\n`;
  });
}

function changesMade({ spans, changesOutsideTasks }: Timeline): ShownChange[] {
  const ofTasks = spans
    .filter(({ status }) => status === 'changed')
    .map(({ name, host, message, diffs }) => ({ task: name, host, steps: message ? message.split('\n') : [], diffs }));
  return [
    ...changesOutsideTasks.map(({ message, host }) => ({ task: message, host, steps: [], diffs: [] })),
    ...ofTasks,
  ];
}

/** One page that loads nothing and runs no script. `planned` stands in for the changes of a run that makes none. */
export function reportPage(command: string, timeline: Timeline, planned?: readonly ShownChange[]): string {
  const { ok, findings, elapsedMs } = timeline.ending;
  const changes = planned ?? changesMade(timeline);
  const verdict = ok ? 'succeeded' : 'failed';
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${command} ${verdict}</title>
<style>${PAGE_STYLE}</style>
<h1>${command} <span class="${ok ? 'good' : 'bad'}">${verdict}</span></h1>
<p class="quiet">${seconds(elapsedMs)}, ${count(changes.length, 'change')}, ${count(findings.length, 'finding')}; ended ${new Date().toUTCString()}</p>
${section('Findings', findings.map(findingBlock))}
${section('Failed tasks', timeline.spans.filter(hasFailed).map(failureBlock))}
${timelineSection(timeline)}
${profileOf(timeline).map(profileSection)}
${section(planned ? 'Planned changes' : 'Changes', changeBlocks(changes))}
</html>
`.text;
}
