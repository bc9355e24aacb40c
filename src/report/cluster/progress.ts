import type { RunEvent } from '../../engine/events.js';
import { isTerminal, oneLine, painterFor, seconds, widthOf } from '../style.js';
import { ActivityBoard } from './activity-board.js';
import { lastingLines } from './event-lines.js';

export interface ProgressView {
  readonly show: (event: RunEvent) => void;
  /** Leaves the terminal to `work`, such as a question. */
  pause<T>(work: () => Promise<T>): Promise<T>;
  end(): void;
}

const REDRAW_MS = 100;
const MOST_LIVE_LINES = 20;

export async function progressView(stream: NodeJS.WriteStream): Promise<ProgressView> {
  return isTerminal(stream) ? liveView(stream) : plainView(stream);
}

/** A task's wait names its hosts itself. */
function waitingLine({ host, task, pending }: Extract<RunEvent, { type: 'waiting' }>): string {
  return oneLine(`${host && !task ? `${host}: ` : ''}waiting for ${pending}`);
}

/** One line an event, with the time since the start and no control characters. */
function plainView(stream: NodeJS.WriteStream): ProgressView {
  const began = performance.now();
  const paint = painterFor(stream);
  return {
    show(event) {
      const lines = event.type === 'waiting' ? [waitingLine(event)] : lastingLines(event, paint);
      for (const line of lines) stream.write(`${seconds(performance.now() - began).padStart(8)}  ${line}\n`);
    },
    pause: (work) => work(),
    end() {},
  };
}

/** Changes scroll by above a few lines that say what each host is doing. */
async function liveView(stream: NodeJS.WriteStream): Promise<ProgressView> {
  const { createLogUpdate } = await import('log-update');
  const live = createLogUpdate(stream, { showCursor: true });
  const board = new ActivityBoard();
  const paint = painterFor(stream);
  let isPaused = false;
  const timer = setInterval(() => {
    if (isPaused) return;
    const height = Math.max(2, Math.min(MOST_LIVE_LINES, (stream.rows || 24) - 2));
    const lines = board.lines(performance.now(), widthOf(stream), height);
    if (lines.length > 0) live(lines.join('\n'));
    else live.clear();
  }, REDRAW_MS);
  return {
    show(event) {
      board.record(event, performance.now());
      const lines = lastingLines(event, paint);
      if (lines.length > 0) live.persist(lines.join('\n'));
    },
    pause(work) {
      isPaused = true;
      live.clear();
      return work().finally(() => (isPaused = false));
    },
    end() {
      clearInterval(timer);
      live.clear();
    },
  };
}
