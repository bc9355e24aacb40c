import type { AnsibleConfig } from '../../core/ansible-config.js';
import type { RunEvent, TaskReport } from '../../engine/events.js';
import { pyStr } from '../../values/text.js';
import { showDiffs } from './diffs.js';
import { resultAsJson, shownResult } from './results.js';
import type { Screen } from './screen.js';
import { resultAsYaml } from './yaml-result.js';

const WORDS = { ok: 'SUCCESS', changed: 'CHANGED', skipped: 'SKIPPED', failed: 'FAILED', unreachable: 'UNREACHABLE' };

/** Whether the output is shown as text rather than as JSON. */
function isCommandOutput({ task, result }: TaskReport): boolean {
  return (
    /^ansible\.builtin\.(command|shell|raw)$/.test(task.action) && result.has('rc') && !result.has('ansible_job_id')
  );
}

function describe(report: TaskReport, oneLine: boolean, asYaml: boolean): string {
  const { host, status, result } = report;
  const start = `${host} | ${WORDS[status]}`;
  const field = (name: string): string => pyStr(result.get(name) ?? '');
  if (status === 'skipped') return start;
  if (status === 'unreachable' && oneLine) return `${start}!: ${field('msg')}`;
  if (!isCommandOutput(report)) {
    const shown = shownResult(report);
    const text = asYaml && !oneLine ? resultAsYaml(shown) : resultAsJson(shown, !oneLine);
    return `${start}${status === 'ok' || status === 'changed' ? '' : '!'} => ${text}`;
  }
  if (!oneLine) return `${start} | rc=${field('rc')} >>\n${field('stdout')}${field('stderr')}${field('msg')}`;
  const output = `(stdout) ${field('stdout')}${field('stderr') && ` (stderr) ${field('stderr')}`}`;
  return `${start} | rc=${field('rc')} | ${output.replaceAll('\n', '\\n').replaceAll('\r', '\\r')}`;
}

/** Prints an event as the `ansible` command does. */
export function showExecEvent(event: RunEvent, screen: Screen, config: AnsibleConfig, oneLine: boolean): void {
  if (event.type === 'warning' || event.type === 'notice' || event.type === 'waiting') screen.activity(event);
  if (event.type !== 'task-result') return;
  if (event.status === 'changed') showDiffs(screen, event.diffs, config.diffContext);
  screen.line(describe(event, oneLine, config.callbackResultFormat === 'yaml'), event.status);
}
