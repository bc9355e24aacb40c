import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import type { ActivitySink } from '../events.js';
import { retryAfterMs } from '../retry-after.js';
import { httpGet, type HttpResponse } from './get.js';
import { withProgress } from './progress.js';

export interface DownloadOptions {
  /** What to call it in transfer events. */
  readonly name: string;
  readonly emit?: ActivitySink | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly maxBytes?: number;
  /** For a server that needs more than a plain request. */
  readonly get?: typeof httpGet;
}

export class DownloadError extends Error {
  constructor(
    message: string,
    readonly isTransient = false,
    readonly status?: number,
    /** The pause that the server asked for. */
    readonly askedMs?: number,
  ) {
    super(message);
  }

  static ofAnswer(response: Pick<HttpResponse, 'status' | 'header'>, sender = 'the server'): DownloadError {
    const { status } = response;
    const asked = retryAfterMs(response.header('retry-after'));
    // GitHub's rate limit may come as a 403 with a pause.
    const isTransient = status >= 500 || status === TOO_MANY_REQUESTS || (status === 403 && asked !== undefined);
    const wish = isTransient && asked ? `, and asks for a pause of ${Math.ceil(asked / 1000)} s` : '';
    return new DownloadError(`${sender} answered ${status}${wish}`, isTransient, status, asked);
  }
}

const TOO_MANY_REQUESTS = 429;
const FAULT_PAUSES_MS = [250, 500];
/** Rate limits are mostly counted by the minute, so these add up to more than one. */
const THROTTLED_PAUSES_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];
const LONGEST_PAUSE_MS = 120_000;
const transientCodes =
  /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/;

/** Fetches an http, https or file URL into `path`, going on from what is there. Rejects with a DownloadError. */
export function download(url: string, path: string, options: DownloadOptions): Promise<void> {
  return withRetries({ ...options, bytesSoFar: () => sizeOf(path) }, () => attempt(url, path, options));
}

interface RetryOptions extends Pick<DownloadOptions, 'name' | 'emit' | 'signal'> {
  readonly bytesSoFar?: () => Promise<number>;
}

/** The pause after so many earlier failures without progress, or undefined to give up. */
export function pauseAfter({ isTransient, status, askedMs }: DownloadError, earlier: number): number | undefined {
  if (!isTransient) return undefined;
  if (askedMs === undefined) return (status === TOO_MANY_REQUESTS ? THROTTLED_PAUSES_MS : FAULT_PAUSES_MS)[earlier];
  return askedMs <= LONGEST_PAUSE_MS && earlier < THROTTLED_PAUSES_MS.length ? askedMs : undefined;
}

/** Repeats a request after a failure that may pass, for as long as it gets further. Rejects with a DownloadError. */
export async function withRetries<T>(options: RetryOptions, request: () => Promise<T>): Promise<T> {
  let furthest = (await options.bytesSoFar?.()) ?? 0;
  for (let earlier = 0; ; earlier++) {
    try {
      return await request();
    } catch (error) {
      options.signal?.throwIfAborted();
      const failure = explainFailure(error);
      const size = (await options.bytesSoFar?.()) ?? 0;
      const hasAdvanced = size > furthest;
      const pause = pauseAfter(failure, hasAdvanced ? 0 : earlier);
      if (pause === undefined) throw failure;
      if (hasAdvanced) [furthest, earlier] = [size, -1];
      if (pause >= 1000)
        options.emit?.({ type: 'waiting', pending: `another try at ${options.name}: ${failure.message}` });
      await sleep(pause, undefined, { signal: options.signal });
    }
  }
}

async function attempt(url: string, path: string, options: DownloadOptions): Promise<void> {
  const { name, emit, signal, maxBytes = Infinity } = options;
  const { body, offset, total } = await open(url, await sizeOf(path), options);
  const target = createWriteStream(path, { flags: offset > 0 ? 'a' : 'w' });
  async function* limit(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = offset;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new DownloadError(`it is larger than the limit of ${maxBytes >> 20} MiB`);
      yield chunk;
    }
  }
  await pipeline(limit(withProgress(body, { name, emit, offset, total })), target, { signal });
}

interface Source {
  readonly body: Readable;
  /** Where in the file the body starts. */
  readonly offset: number;
  readonly total: number | undefined;
}

async function open(url: string, offset: number, options: DownloadOptions): Promise<Source> {
  const { signal, get = httpGet } = options;
  if (url.startsWith('file:')) {
    const { size } = await stat(new URL(url));
    return { body: createReadStream(new URL(url), { highWaterMark: 1 << 20 }), offset: 0, total: size };
  }
  const headers: Record<string, string> = offset > 0 ? { range: `bytes=${offset}-` } : {};
  const response = await get(url, { headers, signal });
  const { status, length, body } = response;
  if (status === 200) return { body, offset: 0, total: length };
  if (status === 206) return { body, offset, total: length && offset + length };
  body.destroy();
  const isRangeRefused = status === 416 && offset > 0;
  if (isRangeRefused) return open(url, 0, options);
  throw DownloadError.ofAnswer(response);
}

/** fetch says only "fetch failed", and keeps the reason in `cause`. */
export function explainFailure(error: unknown): DownloadError {
  if (error instanceof DownloadError) return error;
  const { cause, code = '' } = error as NodeJS.ErrnoException;
  if (cause) return explainFailure(cause);
  if (code === 'ENOENT') return new DownloadError('there is no such file');
  return new DownloadError(messageOf(error) || code, transientCodes.test(code));
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}
