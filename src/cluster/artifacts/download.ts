import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.js';
import type { ActivitySink } from '../../core/events.js';
import { httpGet } from './http.js';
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
  ) {
    super(message);
  }

  static ofStatus(status: number, sender = 'the server'): DownloadError {
    return new DownloadError(`${sender} answered ${status}`, status >= 500 || status === 429);
  }
}

const attemptsWithoutProgress = 3;
const transientCodes =
  /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/;

/** Fetches an http, https or file URL into `path`, going on from what is there. Rejects with a DownloadError. */
export function download(url: string, path: string, options: DownloadOptions): Promise<void> {
  return withRetries({ signal: options.signal, bytesSoFar: () => sizeOf(path) }, () => attempt(url, path, options));
}

interface RetryOptions {
  readonly signal: AbortSignal | undefined;
  readonly bytesSoFar?: () => Promise<number>;
}

/** Repeats a request after a failure that may pass, for as long as it gets further. Rejects with a DownloadError. */
export async function withRetries<T>(options: RetryOptions, request: () => Promise<T>): Promise<T> {
  let furthest = (await options.bytesSoFar?.()) ?? 0;
  for (let failures = 1; ; failures++) {
    try {
      return await request();
    } catch (error) {
      options.signal?.throwIfAborted();
      const failure = explainFailure(error);
      const size = (await options.bytesSoFar?.()) ?? 0;
      if (size > furthest) [furthest, failures] = [size, 0];
      if (!failure.isTransient || failures >= attemptsWithoutProgress) throw failure;
      await sleep(250 * failures, undefined, { signal: options.signal });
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
  const { status, length, body } = await get(url, { headers, signal });
  if (status === 200) return { body, offset: 0, total: length };
  if (status === 206) return { body, offset, total: length && offset + length };
  body.destroy();
  const isRangeRefused = status === 416 && offset > 0;
  if (isRangeRefused) return open(url, 0, options);
  throw DownloadError.ofStatus(status);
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
