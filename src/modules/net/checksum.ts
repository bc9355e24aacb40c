import { posix } from 'node:path';
import { ModuleFailure } from '../../engine/module.js';
import type { HostReader } from '../../transport/host.js';
import { fetchUrl } from '../support/http/fetch-url.js';
import type { UrlRequest } from '../support/http/open-url.js';
import { CHECKSUM_ALGORITHMS, CONTENT_LIMIT, readPath, type ChecksumAlgorithm } from '../support/read-path.js';

export interface Checksum {
  readonly algorithm: ChecksumAlgorithm;
  readonly value: string;
}

export function fileNameIn(url: string): string {
  return posix.basename(url.replace(/^\w+:\/\/[^/]*|[?#].*/g, '').replace(/\/$/, '/index.html')) || 'index.html';
}

/** The path of a `file://` URL. */
export function pathIn(url: string): string | undefined {
  return url.startsWith('file:') ? decodeURIComponent(new URL(url).pathname) : undefined;
}

/** Reads `ALGORITHM:DIGEST`, or `ALGORITHM:URL` of a list that holds the digest. */
export async function resolveChecksum(host: HostReader, text: string, request: UrlRequest): Promise<Checksum> {
  const [, name, source] = /^([^:]*):(.*)$/s.exec(text) ?? [];
  if (source === undefined)
    throw new ModuleFailure('The checksum parameter has to be in format <algorithm>:<checksum>');
  const algorithm = CHECKSUM_ALGORITHMS.find((known) => known === name);
  if (!algorithm)
    throw new ModuleFailure(`the checksum algorithm '${name}' is none of ${CHECKSUM_ALGORITHMS.join(', ')}`);
  const fileName = fileNameIn(request.url);
  const digest = /^\w+:\/\//.test(source) ? digestInList(await readList(host, source, request), fileName) : source;
  if (digest === undefined) throw new ModuleFailure(`Unable to find a checksum for file '${fileName}' in '${source}'`);
  const value = digest.replace(/\W/g, '').toLowerCase();
  if (!/^[\da-f]+$/.test(value)) throw new ModuleFailure('The checksum format is invalid');
  return { algorithm, value };
}

async function readList(host: HostReader, url: string, request: UrlRequest): Promise<string> {
  const path = pathIn(url);
  if (path === undefined) return String(await fetchUrl(host, { ...request, url }));
  return String((await readPath(host, path, { contentUpTo: CONTENT_LIMIT, literal: true })).content ?? '');
}

export function digestInList(list: string, fileName: string): string | undefined {
  if (/^\S+$/.test(list.trim())) return list.trim();
  for (const line of list.split(/\r?\n/)) {
    const fields = (
      /^\w+ ?\((?<name>.*)\) ?= (?<digest>\w+)$/.exec(line) ?? /^(?<digest>\w+)\s+\*?(?<name>.*)$/.exec(line)
    )?.groups;
    if (fields?.name?.replace(/^[./]+/, '') === fileName) return fields.digest;
  }
  return undefined;
}
