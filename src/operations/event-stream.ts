import type { Finding, TaskInfo, TsprovEvent, UntimedEvent } from '../core/public-events.js';
import { formatPosition } from '../core/source.js';
import type { RunEvent, TaskLabel, TaskReport } from '../engine/events.js';
import type { Diff } from '../engine/module.js';
import { abridgedText } from '../values/abridge.js';
import { pyStr } from '../values/text.js';
import { isDict, type Dict } from '../values/value.js';
import { plannedDiffs } from './plan/diffs.js';
import { Secrets } from './secrets.js';

/** Turns the engine's events into the public ones: timed, plain JSON, and without secrets. */
export class EventStream {
  /** Give it to the run, which fills it. */
  readonly secrets = new Secrets();
  private readonly began = performance.now();
  private readonly itemDiffs = new Map<string, Diff[]>();

  constructor(private readonly listener: (event: TsprovEvent) => void) {}

  readonly emit = (event: RunEvent): void => {
    const translated = this.translate(event);
    if (translated) this.send(translated);
  };

  /** Sends the last event, and gives its findings. */
  end<Found extends Finding>(outcome: { readonly ok: boolean; readonly findings: readonly Found[] }): Found[] {
    const findings = outcome.findings.map((found) => this.secrets.removeFromFinding(found));
    this.send({ type: 'end', ok: outcome.ok, findings });
    return findings;
  }

  private send(event: UntimedEvent): void {
    this.listener({ ...event, elapsedMs: Math.round(performance.now() - this.began) });
  }

  private translate(event: RunEvent): UntimedEvent | undefined {
    switch (event.type) {
      case 'notice':
      case 'changed':
        return { type: event.type, message: this.safe(event.message), ...this.originOf(event) };
      case 'warning': {
        const source = event.position ? formatPosition(event.position) : null;
        return { type: 'warning', message: this.safe(event.message), source, ...this.originOf(event) };
      }
      case 'waiting':
        return { type: 'waiting', pending: this.safe(event.pending), ...this.originOf(event) };
      case 'transfer': {
        const { name, bytes, total = null } = event;
        return { type: 'transfer', name: this.safe(name), bytes, total, ...this.originOf(event) };
      }
      case 'play-start':
        return { type: 'play-start', play: this.safe(event.play), hosts: [...event.hosts] };
      case 'play-end':
        return { type: 'play-end', play: this.safe(event.play) };
      case 'task-start':
        return { type: 'task-start', task: this.infoOf(event.task), host: event.host };
      case 'item-result':
        this.itemDiffs.set(keyOf(event), this.takeDiffs(event));
        return undefined;
      case 'task-result': {
        const { host, status, ignored } = event;
        const diffs = plannedDiffs(this.takeDiffs(event), this.secrets.known());
        const message = abridgedText(this.safe(messageOf(event)));
        return { type: 'task-end', task: this.infoOf(event.task), host, status, ignored, message, diffs };
      }
      default:
        return undefined;
    }
  }

  private takeDiffs(report: TaskReport): Diff[] {
    const earlier = this.itemDiffs.get(keyOf(report)) ?? [];
    this.itemDiffs.delete(keyOf(report));
    return report.status === 'changed' ? [...earlier, ...report.diffs] : earlier;
  }

  private originOf({ host, task }: { host?: string; task?: TaskLabel }): {
    host: string | null;
    task: TaskInfo | null;
  } {
    return { host: host ?? null, task: task ? this.infoOf(task) : null };
  }

  private infoOf({ id, name, play, role, action, position }: TaskLabel): TaskInfo {
    const source = position ? formatPosition(position) : null;
    return { id, name: this.safe(name), play: this.safe(play), role: role ?? null, module: action, source };
  }

  private safe(text: string): string {
    return this.secrets.removeFrom(text);
  }
}

function keyOf({ task, host }: TaskReport): string {
  return `${task.id} ${host}`;
}

function messageOf({ status, result, isShown }: TaskReport): string {
  if (status === 'failed' || status === 'unreachable') {
    const items = result.get('results');
    const failedItems = Array.isArray(items) ? items.filter(isDict).filter((item) => item.get('failed') === true) : [];
    return [result, ...failedItems].flatMap((each) => textsOf(each, 'censored', 'msg', 'stderr')).join('\n');
  }
  const steps = result.get('steps');
  if (status === 'changed' && Array.isArray(steps)) return steps.map(pyStr).join('\n');
  return isShown ? textsOf(result, 'msg').join('') : '';
}

function textsOf(result: Dict, ...fields: string[]): string[] {
  return fields.map((field) => pyStr(result.get(field) ?? '').trim()).filter(Boolean);
}
