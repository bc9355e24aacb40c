import { posix } from 'node:path';
import type { Arguments, ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import { decodeBytes } from '../../../values/codecs.js';
import { fnmatch } from '../../../values/fnmatch.js';
import { compilePythonRegex } from '../../../values/regex.js';
import { findEncoding, type Encoding } from '../../support/encodings.js';
import { resolveMode } from '../../support/file-mode.js';
import type { FileStatus } from '../../support/file-status.js';
import { linesWithEnds } from '../../support/file-text.js';
import { CHECKSUM_ALGORITHMS } from '../../support/read-path.js';

export const findArguments = {
  paths: { type: 'str[]', required: true, aliases: ['name', 'path'] },
  patterns: { type: 'str[]', aliases: ['pattern'] },
  excludes: { type: 'str[]', aliases: ['exclude'] },
  use_regex: { type: 'bool', default: false },
  file_type: { type: 'str', default: 'file', choices: ['any', 'directory', 'file', 'link'] },
  contains: { type: 'str' },
  read_whole_file: { type: 'bool', default: false },
  encoding: { type: 'str' },
  age: { type: 'str' },
  age_stamp: { type: 'str', default: 'mtime', choices: ['atime', 'ctime', 'mtime'] },
  size: { type: 'str' },
  mode: { type: 'raw' },
  exact_mode: { type: 'bool', default: true },
  hidden: { type: 'bool', default: false },
  recurse: { type: 'bool', default: false },
  depth: { type: 'int' },
  follow: { type: 'bool', default: false },
  limit: { type: 'int' },
  get_checksum: { type: 'bool', default: false },
  checksum_algorithm: {
    type: 'str',
    default: 'sha1',
    choices: CHECKSUM_ALGORITHMS,
    aliases: ['checksum', 'checksum_algo'],
  },
} as const satisfies ArgumentSpecs;

export type FindRequest = Arguments<typeof findArguments>;

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const BYTES = { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };
const STAMPS = { atime: 'accessed', ctime: 'statusChanged', mtime: 'modified' } as const;

/** `2d` means at least two days, `-2d` at most. */
function bound(
  option: 'age' | 'size',
  text: string | undefined,
  units: Record<string, number>,
): (amount: number) => boolean {
  if (text === undefined) return () => true;
  const [, count, unit] = /^(-?\d+)([a-z])?$/.exec(text.toLowerCase()) ?? [];
  const limit = Number(count) * (unit ? (units[unit] ?? NaN) : 1);
  if (Number.isNaN(limit)) throw new ModuleFailure(`failed to process ${option}`, { [option]: text });
  return (amount) => (limit < 0 ? amount <= -limit : amount >= limit);
}

/** All criteria but the content. `now` is the host's time. */
export function entryTest(request: FindRequest, now: number): (path: string, status: FileStatus) => boolean {
  const { patterns = [], excludes = [], file_type, mode = null } = request;
  if (mode !== null && typeof mode !== 'string') throw new ModuleFailure("argument 'mode' is not a string: quote it");
  const bits = mode === null ? undefined : resolveMode(mode, { mode: 0, isDirectory: false, umask: 0 });
  const [hasAge, hasSize] = [bound('age', request.age, SECONDS), bound('size', request.size, BYTES)];
  return (path, status) => {
    const name = posix.basename(path);
    const fits = (pattern: string): boolean =>
      request.use_regex ? compilePythonRegex(pattern).match(name) !== undefined : fnmatch(name, pattern);
    return (
      (request.hidden || !name.startsWith('.')) &&
      (file_type === 'any' || file_type === status.type) &&
      (patterns.length === 0 || patterns.some(fits)) &&
      !excludes.some(fits) &&
      hasAge(Math.max(0, now - status[STAMPS[request.age_stamp]])) &&
      (status.type !== 'file' || hasSize(status.size)) &&
      (bits === undefined || (request.exact_mode ? status.mode === bits : (status.mode & bits) !== 0))
    );
  };
}

interface Undecodable {
  readonly problem: string;
}

/** Any encoding that Node can read will do, since nothing is written. One that is named is held to strictly. */
function textOf(path: string, content: Buffer, encoding: string | undefined): string | Undecodable {
  if (encoding === undefined) return decodeBytes(content);
  let decoder: Pick<Encoding, 'decode'>;
  try {
    const own = /^utf[-_]?8$/i.test(encoding) ? undefined : findEncoding(encoding);
    decoder = own ?? new TextDecoder(encoding.replaceAll('_', '-'), { fatal: true });
  } catch {
    return { problem: `unknown encoding: ${encoding}` };
  }
  try {
    return decoder.decode(content);
  } catch {
    return { problem: `Failed to read the file ${path} due to an encoding error. current encoding: ${encoding}` };
  }
}

export function hasContent(
  path: string,
  content: Buffer,
  pattern: string,
  request: FindRequest,
): boolean | Undecodable {
  const decoded = textOf(path, content, request.encoding);
  if (typeof decoded !== 'string') return decoded;
  const text = decoded.replace(/\r\n?/g, '\n');
  const regex = compilePythonRegex(pattern);
  return request.read_whole_file
    ? regex.search(text) !== undefined
    : linesWithEnds(text).some((line) => regex.match(line));
}
