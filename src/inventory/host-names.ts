import { isIPv6 } from 'node:net';
import type { SourcePosition } from '../core/source.js';
import { unparsable } from './errors.js';

export const MAX_HOSTS = 100_000;

export interface HostAddress {
  readonly host: string;
  readonly port?: bigint;
}

const RANGE = /\[(?:[\da-f]+:[\da-f]+|[a-z]:[a-z])(?::\d+)?\]/gi;
const LABEL = /^(?!-)[\p{L}\p{N}_-]*[\p{L}\p{N}]$/u;
const WITH_PORT = /^(?:\[(?<bracketed>.+)\]|(?<bare>(?:[^:[\]]|\[[^\]]*\])*)):(?<port>\d+)$/;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** Splits `name:port` or `[address]:port`, ranges allowed. Undefined if the rest is no host name or address. */
export function parseHostAddress(text: string): HostAddress | undefined {
  const { bracketed, bare, port } = WITH_PORT.exec(text)?.groups ?? {};
  const host = bracketed ?? bare ?? text;
  const example = host.replace(RANGE, '0');
  if (!example.split('.').every((label) => LABEL.test(label)) && !isIPv6(example)) return undefined;
  return port === undefined ? { host } : { host, port: BigInt(port) };
}

/** The names that `web[01:10]`, `db-[a:f]` or `n[0:8:2]` stand for. */
export function expandRanges(pattern: string, position?: SourcePosition): string[] {
  if (!pattern.includes('[')) return [pattern];
  const refuse = (reason: string, fix: string): Error =>
    unparsable(`The host range ${pattern} ${reason}`, position, fix);
  const tooLarge = (): Error => refuse(`is past the limit of ${MAX_HOSTS} hosts`, 'Narrow the range.');

  let names = [''];
  for (const [index, piece] of pattern.split(/\[([^\]]*)\]/).entries()) {
    const isRange = index % 2 === 1;
    if (!isRange && piece.includes('[')) throw refuse('lacks a ]', 'Close the bracket.');
    const range = isRange ? readRange(piece, refuse) : { count: 1, item: () => piece };
    if (range.count * Math.max(names.length, 1) > MAX_HOSTS) throw tooLarge();
    const items = Array.from({ length: range.count }, (_, step) => range.item(step));
    names = names.flatMap((name) => items.map((item) => name + item));
  }
  return names;
}

interface Range {
  readonly count: number;
  item(step: number): string;
}

function readRange(text: string, refuse: (reason: string, fix: string) => Error): Range {
  const form = /^(?:(\d*):(\d+)|([a-z]):([a-z]))(?::0*([1-9]\d*))?$/i.exec(text);
  if (!form) throw refuse('is not of the form [first:last]', 'Write it as in web[01:10], db-[a:f] or n[0:8:2].');
  const [, firstDigits = '', lastDigits = '', firstLetter, lastLetter = '', strideDigits = '1'] = form;
  const stride = Number(strideDigits);
  const count = (first: number, last: number): number => Math.max(Math.floor((last - first) / stride) + 1, 0);

  if (firstLetter !== undefined) {
    const [first, last] = [LETTERS.indexOf(firstLetter), LETTERS.indexOf(lastLetter)];
    if (first > last) throw refuse('ends before it begins', 'Put the earlier letter first.');
    return { count: count(first, last), item: (step) => LETTERS.charAt(first + step * stride) };
  }
  const width = /^0\d/.test(firstDigits) ? firstDigits.length : 0;
  if (width > 0 && lastDigits.length !== width) {
    throw refuse('has ends of different widths', 'With leading zeros, give both ends the same number of digits.');
  }
  const first = Number(firstDigits);
  return {
    count: count(first, Number(lastDigits)),
    item: (step) => String(first + step * stride).padStart(width, '0'),
  };
}
