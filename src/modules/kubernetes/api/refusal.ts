// An answer of the API server that is no success, and whether to ask again.
import type { IncomingHttpHeaders } from 'node:http';
import { retryAfterMs } from '../../../core/retry-after.js';

export const TOO_MANY_REQUESTS = 429;
export const SERVER_ERROR = 500;

/** Sent twice, these have the effect of one. A second DELETE could hit an object's successor of the same name. */
const REPEATABLE = ['GET', 'PUT', 'PATCH'];
const MOST_REPEATS = 10;
const LONGEST_PAUSE_MS = 60_000;
/** For a server error that names no pause. A change of etcd's leader is over by then; a broken webhook stays broken. */
const SHORT_PAUSES_MS = [100, 400];

export interface Refusal {
  readonly status: number;
  readonly message: string;
  /** The machine-readable reasons, such as `NamespaceTerminating`. */
  readonly causes: readonly string[];
  readonly retryAfterMs: number | undefined;
}

interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

interface Status {
  message?: string;
  details?: { causes?: { reason?: string }[] };
}

export function refusalOf({ status, headers, body }: Answer): Refusal {
  const { message = body.trim(), details } = parseStatus(body);
  const causes = details?.causes?.flatMap(({ reason }) => reason ?? []) ?? [];
  return { status, message, causes, retryAfterMs: retryAfterMs(headers['retry-after']) };
}

/** The server's rate limiter, and a kubelet behind it, answer in plain text. */
function parseStatus(body: string): Status {
  try {
    return { ...(JSON.parse(body) as Status) };
  } catch {
    return {};
  }
}

/** How long to wait before a request is sent again, or undefined if it is not to be. */
export function pauseBeforeRepeat(method: string, refusal: Refusal, repeats: number): number | undefined {
  const { status, causes, retryAfterMs: asked } = refusal;
  if (repeats >= MOST_REPEATS || (asked ?? 0) > LONGEST_PAUSE_MS) return undefined;
  // A throttled request was not carried out. A budget is the drain's to wait for, which shows what it waits on.
  if (status === TOO_MANY_REQUESTS) return causes.includes('DisruptionBudget') ? undefined : (asked ?? 1000);
  return status >= SERVER_ERROR && REPEATABLE.includes(method) ? (asked ?? SHORT_PAUSES_MS[repeats]) : undefined;
}

export function isWebhookDown(reason: string): boolean {
  return /failed calling webhook|conversion webhook/.test(reason);
}
