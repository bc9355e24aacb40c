import { groupBy } from '../../core/group-by.js';
import type { Finding } from '../../core/public-events.js';
import { onHost } from '../../cluster/hosts/change.js';
import { listNames } from '../../cluster/spec/spec.js';
import type { ClusterLabel } from '../../operations/cluster-label.js';
import type { Plan } from '../../operations/plan.js';
import type { PlanEntry } from '../../operations/plan/change-log.js';
import { outline, summaryRows, type ShownDiff, type ShownTask } from '../cluster/plan-outline.js';
import { reassurance } from '../cluster/plan.js';
import { count, seconds } from '../style.js';
import { markup, type Markup } from './markup.js';
import { PAGE_STYLE } from './page-style.js';
import { timelineSection } from './page-timeline.js';
import { profileOf, stepName, type ProfileSection } from './profile.js';
import { hasFailed, type Span, type Timeline } from './timeline.js';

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
  return markup`<h2>${title}</h2>\n<table class="profile">${cells}</table>\n`;
}

function diffBlock({ heading, lines }: ShownDiff): Markup {
  const shown = lines.map((line) => markup`<span class="${LINE_CLASSES[line.charAt(0)] ?? ''}">${line}</span>\n`);
  return markup`<pre><b>${heading}</b>\n${shown}</pre>`;
}

function taskBlock({ name, steps, diffs }: ShownTask): Markup {
  const items = steps.map(({ text, weight }) => markup`<li class="${weight}">${text}</li>`);
  return markup`<details open><summary>${name}</summary><ul>${items}</ul>${diffs.map(diffBlock)}</details>\n`;
}

/** In the order of the tasks. One that tells its own steps names the hosts in them, and in its diffs. */
function changesMade({ spans, changesOutsideTasks }: Timeline): PlanEntry[] {
  const told = changesOutsideTasks.map(({ message, host, task, elapsedMs }) => ({
    task: task?.name ?? 'Outside the playbook',
    taskId: task?.id ?? -1,
    host,
    steps: [{ sentence: message }],
    diffs: [],
    atMs: elapsedMs,
  }));
  const telling = new Set(told.map(({ taskId }) => taskId));
  const ofTasks = spans
    .filter(({ status }) => status === 'changed')
    .map(({ name, taskId, host, message, diffs, startMs }) => {
      const change = { task: name, taskId: taskId!, host, atMs: startMs };
      if (message || telling.has(taskId!))
        return { ...change, steps: (message.match(/.+/g) ?? []).map((sentence) => ({ sentence })), diffs };
      const files = diffs.map((diff) => ({ ...diff, file: { host: host!, path: diff.name } }));
      return { ...change, steps: [onHost('changed', host!)], diffs: files };
    });
  return [...told, ...ofTasks].sort((left, right) => left.atMs - right.atMs);
}

function summarySection({ outcome }: Plan): Markup | string {
  const rows = summaryRows(outcome.summary).map(
    ({ kind, label, items }) =>
      markup`<tr class="${kind}"><th>${label}</th><td>${items.map((item) => markup`<div>${item}</div>`)}</td></tr>\n`,
  );
  const notes = reassurance(outcome).map((text) => markup`<p>${text}</p>`);
  return section('Summary', [...(rows.length > 0 ? [markup`<table>${rows}</table>`] : []), ...notes]);
}

function versionSection({ found = [], wanted }: ClusterLabel): Markup | string {
  const columns = wanted ? [found, wanted] : [found];
  const rows = Array.from(groupBy(columns.flat(), ({ variable }) => variable).keys(), (name) => {
    const cells = columns.map((column) =>
      column.filter(({ variable }) => variable === name).map(({ version }) => version),
    );
    return markup`<tr><td>${name}</td>${cells.map((cell) => markup`<td>${cell.join(', ') || '-'}</td>`)}</tr>\n`;
  });
  const head = markup`<tr><th></th><th>Found</th>${wanted ? markup`<th>Wanted</th>` : ''}</tr>`;
  return section('Versions', rows.length > 0 ? [markup`<table>${head}${rows}</table>`] : []);
}

/** One page that loads nothing and runs no script. `plan` stands in for the changes of a run that makes none. */
export function reportPage(command: string, timeline: Timeline, cluster: ClusterLabel, plan?: Plan): string {
  const { ok, findings, elapsedMs } = timeline.ending;
  const changes = plan?.entries ?? changesMade(timeline);
  const { name, hosts = [] } = cluster;
  const verdict = ok ? 'succeeded' : 'failed';
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${command} ${verdict}${name === undefined ? '' : `: ${name}`}</title>
<style>${PAGE_STYLE}</style>
<h1>${command} <span class="${ok ? 'good' : 'bad'}">${verdict}</span></h1>
${name === undefined ? '' : markup`<p>The cluster <b>${name}</b>, on ${listNames(hosts) || 'no host'}</p>`}
<p class="quiet">${seconds(elapsedMs)}, ${count(changes.length, 'change')}, ${count(findings.length, 'finding')}; ended ${new Date().toUTCString()}</p>
${section('Findings', findings.map(findingBlock))}
${section('Failed tasks', timeline.spans.filter(hasFailed).map(failureBlock))}
${plan ? summarySection(plan) : ''}
${versionSection(cluster)}
${timelineSection(timeline)}
${profileOf(timeline).map(profileSection)}
${section(plan ? 'Planned changes' : 'Changes', outline(changes).map(taskBlock))}
</html>
`.text;
}
