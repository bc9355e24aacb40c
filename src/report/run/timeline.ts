import type { FileDiff, TsprovEvent } from '../../core/public-events.js';

type EventOf<Type extends TsprovEvent['type']> = Extract<TsprovEvent, { type: Type }>;

/** One task on one host, or a stretch of the controller's own work outside the plays. */
export interface Span {
  readonly name: string;
  /** Both are null for the controller. */
  readonly play: string | null;
  readonly host: string | null;
  readonly taskId: number | null;
  readonly startMs: number;
  /** The span whose end let this one start. */
  readonly after: Span | undefined;
  endMs: number;
  status: EventOf<'task-end'>['status'] | 'ignored' | 'unfinished';
  message: string;
  diffs: readonly FileDiff[];
}

export function durationOf({ startMs, endMs }: Span): number {
  return endMs - startMs;
}

export function hasFailed({ status }: Span): boolean {
  return status === 'failed' || status === 'unreachable';
}

/** What ran where and when, from a run's events. */
export class Timeline {
  /** In the order of their starts. */
  readonly spans: Span[] = [];
  readonly changesOutsideTasks: EventOf<'changed'>[] = [];
  ending: EventOf<'end'> = { type: 'end', ok: false, findings: [], elapsedMs: 0 };
  private readonly running = new Map<string, Span>();
  /** For each play that has not ended, the span that ended last. */
  private readonly plays = new Map<string, Span | undefined>();
  private readonly transfers = new Set<string>();
  private work = 'read the inventory';
  private controller: Span | undefined;
  /** The last span of the play, or of the controller's work, that ended last. */
  private latest: Span | undefined;

  constructor() {
    this.switchController(this.work, 0);
  }

  record(event: TsprovEvent): void {
    switch (event.type) {
      case 'waiting':
      case 'transfer':
        // One host's slow login or read is a part of the controller's wait for them all.
        if (event.type === 'waiting' && event.host) return;
        if (this.plays.size === 0) this.switchController(this.workAfter(event), event.elapsedMs);
        return;
      case 'changed':
        this.changesOutsideTasks.push(event);
        return;
      case 'play-start':
        this.switchController(undefined, event.elapsedMs);
        this.plays.set(event.play, this.latest);
        return;
      case 'play-end':
        this.latest = this.plays.get(event.play) ?? this.latest;
        this.plays.delete(event.play);
        return;
      case 'task-start':
        return this.startTask(event);
      case 'task-end':
        return this.endTask(event);
      case 'end':
        return this.finish(event);
      default:
    }
  }

  /** The chain of spans, each of which held up the next, that ends with the run. */
  criticalPath(): Span[] {
    const path: Span[] = [];
    for (let span = this.latest; span; span = span.after) path.push(span);
    return path.reverse();
  }

  /** Each step once, on the host where it took longest; the slowest first. */
  slowestSteps(): Span[] {
    const steps = new Map<number | Span, Span>();
    for (const span of this.spans.toSorted((left, right) => durationOf(right) - durationOf(left))) {
      if (!steps.has(span.taskId ?? span)) steps.set(span.taskId ?? span, span);
    }
    return [...steps.values()];
  }

  private open(fields: Pick<Span, 'name' | 'play' | 'host' | 'taskId' | 'startMs' | 'after'>): Span {
    const span: Span = { ...fields, endMs: fields.startMs, status: 'unfinished', message: '', diffs: [] };
    this.spans.push(span);
    return span;
  }

  private workAfter(event: EventOf<'waiting' | 'transfer'>): string {
    if (event.type === 'waiting') this.work = `wait for ${event.pending}`;
    else if (event.bytes === event.total) this.transfers.delete(event.name);
    else this.transfers.add(event.name);
    return event.type === 'transfer' && this.transfers.size > 0 ? 'transfer files' : this.work;
  }

  private switchController(name: string | undefined, now: number): void {
    if (this.controller?.name === name) return;
    if (this.controller) this.latest = Object.assign(this.controller, { endMs: now, status: 'ok' as const });
    const place = { play: null, host: null, taskId: null };
    this.controller = name === undefined ? undefined : this.open({ name, ...place, startMs: now, after: this.latest });
  }

  private startTask({ task: { id, name, play }, host, elapsedMs }: EventOf<'task-start'>): void {
    const span = this.open({ name, play, host, taskId: id, startMs: elapsedMs, after: this.plays.get(play) });
    this.running.set(`${id} ${host}`, span);
  }

  private endTask({ task, host, status, ignored, message, diffs, elapsedMs }: EventOf<'task-end'>): void {
    const span = this.running.get(`${task.id} ${host}`);
    if (!span) return;
    this.running.delete(`${task.id} ${host}`);
    Object.assign(span, { endMs: elapsedMs, status: ignored ? 'ignored' : status, message, diffs });
    this.plays.set(task.play, span);
  }

  private finish(event: EventOf<'end'>): void {
    this.ending = event;
    // A run that was stopped leaves plays and tasks open.
    for (const span of this.plays.values()) if (span && span.endMs >= (this.latest?.endMs ?? 0)) this.latest = span;
    for (const span of this.running.values()) this.latest = Object.assign(span, { endMs: event.elapsedMs });
    if (!this.controller && this.running.size === 0) this.switchController('finish', this.latest?.endMs ?? 0);
    this.switchController(undefined, event.elapsedMs);
  }
}
