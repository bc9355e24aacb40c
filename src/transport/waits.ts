import type { ActivitySink } from '../core/events.js';
import { waitedMs, whenDue } from '../core/wait-clock.js';
import { withAlarm } from './abort.js';
import type { LoginStage, SlowStage } from './host.js';

const SHOWN_AFTER_MS = 2000;
/** Just outlasts the 25 s for which PAM waits for a logind that does not answer. */
const FIRST_LOGIN_SECONDS = 27;
/** sshd's own patience with a login. */
export const PATIENT_SECONDS = 120;
const LONGEST_SECONDS = 1200;
/** A host may take this many times as long as it has taken for anything before. */
const SLOWDOWN = 30;
/** A resolver gives up on a server after five seconds. */
const SLOW_STAGE_MS = 4500;
const STANDS_OUT = 4;

export interface Wait {
  /** Left out for what is no part of a login. */
  readonly stage?: LoginStage;
  /** Unlike a question, these take as long as there is to do, which says nothing of the host's speed. */
  readonly kind?: 'work' | 'upload' | undefined;
  /** Completes "waiting for ...". */
  pending(): string;
  /** How long it may go without progress. */
  readonly seconds: number;
  /** The `waitedMs` of its last progress. */
  movedAt?(): number;
  overdue(seconds: number): Error;
}

/** The waits on one host: shows those that last, ends those that stand still, and learns how slow the host is. */
export class Waits {
  private readonly stagesMs = new Map<LoginStage, number>();
  private readonly shown = new Map<Wait, string>();
  private slowestMs = 0;
  private uploads = 0;
  private uploadedAt = 0;
  private connectSeconds = 0;

  constructor(private readonly emit: ActivitySink) {}

  /** For a stage of a login. Until a shell has started, silence is more likely a hang than a slow host. */
  get loginSeconds(): number {
    if (this.stagesMs.has('shell')) return this.patientSeconds;
    return Math.max(FIRST_LOGIN_SECONDS, 2 * this.connectSeconds, Math.min(PATIENT_SECONDS, this.learnedSeconds));
  }

  get patientSeconds(): number {
    return Math.max(PATIENT_SECONDS, 2 * this.connectSeconds, Math.min(LONGEST_SECONDS, this.learnedSeconds));
  }

  /** The stages that always took long while most were quick. On a host that is slow throughout there are none. */
  get slowStages(): SlowStage[] {
    const quick = [...this.stagesMs.values()].filter((ms) => ms < SLOW_STAGE_MS);
    const least = Math.max(SLOW_STAGE_MS, STANDS_OUT * Math.max(...quick));
    const slow = quick.length <= this.stagesMs.size / 2 ? [] : [...this.stagesMs].filter(([, ms]) => ms >= least);
    return slow.map(([stage, ms]) => ({ stage, seconds: Math.round(ms / 1000) }));
  }

  /** A user who raises ConnectTimeout knows the host to be slow. */
  allowFor(connectSeconds: number): void {
    this.connectSeconds = connectSeconds;
  }

  /** Whatever else is sent queues behind an upload, so no other wait runs out during one. */
  async uploading<T>(upload: Promise<T>): Promise<T> {
    this.uploads += 1;
    try {
      return await upload;
    } finally {
      this.uploads -= 1;
      this.uploadedAt = waitedMs();
    }
  }

  /** Gives `work` a signal that aborts when the wait is overdue, or earlier with `parent`. */
  async during<T>(wait: Wait, parent: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const began = waitedMs();
    const result = await withAlarm((fail) => this.watch(wait, fail), parent, work);
    this.learn(wait, waitedMs() - began);
    return result;
  }

  /** For work that is no promise. Returns the function that ends the wait, and is told whether the host answered. */
  begin(wait: Wait, fail: (error: Error) => void): (wasAnswered: boolean) => void {
    const [began, stop] = [waitedMs(), this.watch(wait, fail)];
    return (wasAnswered) => {
      stop();
      if (wasAnswered) this.learn(wait, waitedMs() - began);
    };
  }

  private get learnedSeconds(): number {
    return Math.round((SLOWDOWN * this.slowestMs) / 1000);
  }

  private learn({ stage, kind }: Wait, milliseconds: number): void {
    if (kind) return;
    this.slowestMs = Math.max(this.slowestMs, milliseconds);
    if (stage) this.stagesMs.set(stage, Math.min(this.stagesMs.get(stage) ?? Infinity, milliseconds));
  }

  private watch(wait: Wait, fail: (error: Error) => void): () => void {
    const began = waitedMs();
    const queuedUntil = (): number => (this.uploads && wait.kind !== 'upload' ? waitedMs() : this.uploadedAt);
    const movedAt = (): number => Math.max(began, wait.movedAt?.() ?? 0, queuedUntil());
    const timers = [
      whenDue(
        () => began + SHOWN_AFTER_MS,
        () => this.show(wait),
      ),
      whenDue(
        () => movedAt() + wait.seconds * 1000,
        () => fail(wait.overdue(wait.seconds)),
      ),
    ];
    return () => {
      for (const cancel of timers) cancel();
      if (this.shown.delete(wait) && this.shown.size === 0) this.emit({ type: 'wait-ended' });
    };
  }

  private show(wait: Wait): void {
    const pending = wait.pending();
    if (![...this.shown.values()].includes(pending)) this.emit({ type: 'waiting', pending });
    this.shown.set(wait, pending);
  }
}
