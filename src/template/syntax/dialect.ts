import { isTruthy } from '../../values/compare.js';
import { parsePythonLiteral } from '../../values/literal.js';
import { JinjaSyntaxError } from './syntax-error.js';

/** Everything besides its text that decides how a template is read. */
export interface Dialect {
  readonly blockStart: string;
  readonly blockEnd: string;
  readonly variableStart: string;
  readonly variableEnd: string;
  readonly commentStart: string;
  readonly commentEnd: string;
  readonly trimBlocks: boolean;
  readonly lstripBlocks: boolean;
  readonly keepTrailingNewline: boolean;
  readonly newlineSequence: string;
  /** In YAML values, which have escapes of their own, a backslash in a string inside `{{ }}` is just a backslash. */
  readonly literalBackslashes: boolean;
  readonly allowsDo: boolean;
  readonly allowsLoopControls: boolean;
}

const HEADER = '#jinja2:';
const TEXT_SETTINGS = new Map<string, keyof Dialect>([
  ['block_start_string', 'blockStart'],
  ['block_end_string', 'blockEnd'],
  ['variable_start_string', 'variableStart'],
  ['variable_end_string', 'variableEnd'],
  ['comment_start_string', 'commentStart'],
  ['comment_end_string', 'commentEnd'],
  ['newline_sequence', 'newlineSequence'],
]);
const FLAG_SETTINGS = new Map<string, keyof Dialect>([
  ['trim_blocks', 'trimBlocks'],
  ['lstrip_blocks', 'lstripBlocks'],
  ['keep_trailing_newline', 'keepTrailingNewline'],
]);

export function defaultDialect(extensions: readonly string[] = []): Dialect {
  return {
    blockStart: '{%',
    blockEnd: '%}',
    variableStart: '{{',
    variableEnd: '}}',
    commentStart: '{#',
    commentEnd: '#}',
    trimBlocks: true,
    lstripBlocks: false,
    keepTrailingNewline: false,
    newlineSequence: '\n',
    literalBackslashes: false,
    allowsDo: extensions.includes('jinja2.ext.do'),
    allowsLoopControls: extensions.includes('jinja2.ext.loopcontrols'),
  };
}

export interface TemplateText {
  readonly text: string;
  readonly dialect: Dialect;
  readonly firstLine: number;
}

/** Applies and removes a first line such as `#jinja2: lstrip_blocks: True, trim_blocks: False`. */
export function applyHeader(source: string, dialect: Dialect): TemplateText {
  if (!source.startsWith(HEADER)) return { text: source, dialect, firstLine: 1 };
  const end = source.indexOf('\n');
  if (end === -1) throw new JinjaSyntaxError('the #jinja2: header has no line after it', 1);
  const settings = source.slice(HEADER.length, end).split(',').map(readSetting);
  return { text: source.slice(end + 1), dialect: { ...dialect, ...Object.fromEntries(settings) }, firstLine: 2 };
}

function readSetting(setting: string): [keyof Dialect, string | boolean] {
  const [name = '', ...rest] = setting.split(':');
  const value = parsePythonLiteral(rest.join(':').trim());
  const textField = TEXT_SETTINGS.get(name.trim());
  if (textField && typeof value === 'string' && value !== '') return [textField, value];
  const flagField = FLAG_SETTINGS.get(name.trim());
  if (flagField && value !== undefined) return [flagField, isTruthy(value)];
  const known = [...FLAG_SETTINGS.keys(), ...TEXT_SETTINGS.keys()].join(', ');
  throw new JinjaSyntaxError(
    `failed to parse jinja2 override: cannot use '${setting.trim()}' in the #jinja2: header`,
    1,
    `Write NAME: VALUE, with True, False or a quoted text, and one of these names: ${known}.`,
  );
}
