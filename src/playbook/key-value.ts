import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { trustedText, type Dict } from '../values/value.js';

export const FREE_FORM = '_raw_params';

/** The only `name=value` words that are taken out of a command line. */
const COMMAND_OPTIONS = new Set([
  'chdir',
  'creates',
  'executable',
  'removes',
  'stdin',
  'stdin_add_newline',
  'strip_empty_ends',
  'warn',
]);

const ESCAPE = /\\(?:U[\da-fA-F]{8}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[\\'"abfnrtv])/g;
const CONTROL_CHARACTERS: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const TEMPLATE_ENDS: Readonly<Record<string, string>> = { '{{': '}}', '{%': '%}', '{#': '#}' };

export interface Word {
  readonly text: string;
  /** The blanks and line ends that follow it. */
  readonly gap: string;
  /** Where its first `=` outside a template is, or -1. */
  readonly equals: number;
}

/** Splits at blanks and line ends, except in quotes and templates. Quotes stay. */
export function splitWords(line: string, position?: SourcePosition): Word[] {
  const words: Word[] = [];
  const gapPattern = /(?:[ \n]|\\(?:\n|$))*/y;
  for (let start = line.search(/[^ \n]|$/); start < line.length; start = gapPattern.lastIndex) {
    const { end, equals } = scanWord(line, start, position);
    gapPattern.lastIndex = end;
    const gap = gapPattern.exec(line)![0].replace(/\\\n?/g, '');
    words.push({ text: line.slice(start, end), gap, equals });
  }
  return words;
}

function scanWord(line: string, start: number, position?: SourcePosition): { end: number; equals: number } {
  const openTemplates: string[] = [];
  let quote: string | undefined;
  let equals = -1;
  for (let at = start; at < line.length; at++) {
    const [character, pair] = [line[at]!, line.slice(at, at + 2)];
    const isEscaped = line[at - 1] === '\\';
    if (/['"]/.test(character) && !isEscaped && (quote ?? character) === character) {
      quote = quote ? undefined : character;
    } else if (pair === openTemplates.at(-1)) {
      openTemplates.pop();
      at++;
    } else if (TEMPLATE_ENDS[pair] && line.includes(TEMPLATE_ENDS[pair], at + 2)) {
      openTemplates.push(TEMPLATE_ENDS[pair]);
      at++;
    } else if (openTemplates.length === 0) {
      if (!quote && (character === ' ' || character === '\n')) return { end: at, equals };
      if (character === '=' && equals < 0 && at > start && !isEscaped) equals = at - start;
    }
  }
  if (!quote) return { end: line.length, equals };
  throw new InputError(`The arguments have an unbalanced ${quote} quote`, {
    position,
    fix: 'Close the quote, or write the arguments as a mapping (for a command, under "cmd").',
  });
}

export interface KeyValueOptions {
  readonly position?: SourcePosition | undefined;
  /** The text is a command line, of which only a few words are options. */
  readonly isCommand?: boolean;
}

/** Reads the user's own `a=1 b="x y"`. Words that are no option are joined under `_raw_params`. */
export function parseKeyValues(line: string, { position, isCommand = false }: KeyValueOptions = {}): Dict {
  const options: Dict = new Map();
  const rest: Word[] = [];
  for (const word of splitWords(line, position)) {
    const key = word.text.slice(0, Math.max(word.equals, 0));
    if (word.equals < 0 || (isCommand && !COMMAND_OPTIONS.has(key))) rest.push(word);
    else options.set(key, trustedText(unquote(decodeEscapes(word.text.slice(word.equals + 1)).trim()), position));
  }
  if (rest.length > 0) options.set(FREE_FORM, trustedText(joinWords(rest), position));
  return options;
}

export function joinWords(words: readonly Word[]): string {
  return words
    .map(({ text, gap }) => text + gap)
    .join('')
    .replace(/ $/, '');
}

function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (escape) => {
    if (escape.length > 2) return String.fromCodePoint(Math.min(parseInt(escape.slice(2), 16), 0x10ffff));
    return CONTROL_CHARACTERS[escape[1]!] ?? escape[1]!;
  });
}

function unquote(text: string): string {
  return /^(['"])(?:[^]*[^\\])?\1$/.test(text) ? text.slice(1, -1) : text;
}
