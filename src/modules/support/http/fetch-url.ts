import { createHash, type Hash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../core/errors.js';
import { ModuleFailure, type Inspection } from '../../../engine/module.js';
import type { HostReader } from '../../../transport/host.js';
import { CONTENT_LIMIT } from '../read-path.js';
import type { StreamedContent } from '../write-file.js';
import { openUrl, type UrlRequest, type UrlResponse } from './open-url.js';

export interface Download {
  readonly content: StreamedContent;
  /** By the algorithms that were asked for. */
  readonly digests: Readonly<Record<string, string>>;
}

export async function openOrFail(host: HostReader, request: UrlRequest): Promise<UrlResponse> {
  const response = await openUrl(host, request);
  if (response.status === 200) return response;
  response.body.destroy();
  return failToDownload(response);
}

export function failToDownload({ url, message, status }: UrlResponse): never {
  throw new ModuleFailure(`Failure downloading ${url}, ${message}`, { status_code: status });
}

/** A small document, such as a key or a list of checksums. */
export async function fetchUrl(
  host: HostReader,
  request: UrlRequest & { readonly validateCerts?: boolean },
): Promise<Buffer> {
  return readBody(await openOrFail(host, { validate_certs: request.validateCerts, ...request }));
}

function broken(response: UrlResponse, error: unknown): ModuleFailure {
  return new ModuleFailure(`the reply from ${response.url} broke off: ${messageOf(error)}`, { url: response.url });
}

export async function readBody(response: UrlResponse): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > CONTENT_LIMIT) throw new Error(`it is larger than ${CONTENT_LIMIT / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw broken(response, error);
  }
  return Buffer.concat(chunks);
}

/** Keeps a reply in a private file on the controller until what `plan` makes of it has been applied. */
export async function withDownload(
  response: UrlResponse,
  options: { readonly algorithms: readonly string[]; readonly checkMode: boolean },
  plan: (download: Download) => Promise<Inspection>,
): Promise<Inspection> {
  const folder = await mkdtemp(join(tmpdir(), 'tsprov-download-'));
  const discard = (): Promise<void> => rm(folder, { recursive: true, force: true });
  return discarding(discard, options.checkMode, async () =>
    plan(await save(response, join(folder, 'content'), options.algorithms)),
  );
}

/** Calls `discard` once the plan has failed, has been applied, or will not be. */
export async function discarding(
  discard: () => Promise<void>,
  checkMode: boolean,
  plan: () => Promise<Inspection>,
): Promise<Inspection> {
  try {
    const inspection = await plan();
    const { apply } = inspection;
    if (apply && !checkMode) return { ...inspection, apply: (host) => apply(host).finally(discard) };
    await discard();
    return inspection;
  } catch (error) {
    await discard();
    throw error;
  }
}

async function save(response: UrlResponse, path: string, algorithms: readonly string[]): Promise<Download> {
  const hashes = new Map<string, Hash>(algorithms.map((name) => [name, createHash(name)]));
  let size = 0;
  async function* measure(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      size += chunk.length;
      for (const hash of hashes.values()) hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(response.body, measure, createWriteStream(path)).catch((error: unknown) => {
    throw broken(response, error);
  });
  return {
    content: { size, open: () => createReadStream(path) },
    digests: Object.fromEntries(Array.from(hashes, ([name, hash]) => [name, hash.digest('hex')])),
  };
}
