import type { SourcePosition } from '../../core/source.js';
import { PyBytes } from '../../values/bytes.js';
import { parsePythonLiteral } from '../../values/literal.js';
import { recordPosition } from '../../values/positions.js';
import { splitShellWords } from '../../values/shell-words.js';
import { isDict, trustedText, tuple, Tuple, type Dict, type Value } from '../../values/value.js';
import { unparsable } from '../errors.js';

export interface HostLine {
  readonly pattern: string;
  readonly variables: Dict | undefined;
  readonly comment: string;
}

const BEFORE_COMMENT = /^(?:[^#'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*/;
// Names and addresses, which are most values, need no attempt at reading a Python literal.
const NEVER_LITERAL = /^(?:[a-z/~][\w./:@-]*|\d+\.\d+\.[\d./]+)$/;

/** `web[1:3]:2222 name=value other="two words" # comment` */
export function readHostLine(line: string, position: SourcePosition): HostLine {
  const content = /['"\\]/.test(line) ? BEFORE_COMMENT.exec(line)![0] : line.split('#', 1)[0]!;
  if (content.length < line.length && line[content.length] !== '#') {
    throw unparsable('A quote is not closed, or a backslash ends the line', position, 'Keep each host on one line.');
  }
  if (/^[^'"]*\u00a0/.test(content)) throw unparsable('This line has a no-break space', position, 'Use a plain space.');
  const [pattern = '', ...words] = /['"\\]/.test(content) ? splitShellWords(content) : content.trim().split(/[ \t]+/);
  if (pattern === '' || pattern === '---' || (pattern.endsWith(':') && !pattern.endsWith('::'))) {
    throw unparsable(`"${pattern}" is no host name`, position, 'Write a name, a name:port or a [section].');
  }

  const variables: Dict = new Map();
  for (const [index, word] of words.entries()) {
    const separator = word.indexOf('=');
    // The word itself may be half a password.
    if (separator < 0) {
      const fix = 'Write name=value without blanks around =, and put quotes around a value that has blanks.';
      throw unparsable(`Expected name=value as word ${index + 2} of the line of ${pattern}`, position, fix);
    }
    setVariable(variables, word.slice(0, separator), word.slice(separator + 1), position);
  }
  return {
    pattern,
    variables: words.length > 0 ? variables : undefined,
    comment: line.slice(content.length + 1).trim(),
  };
}

/** `name = value` in a `:vars` section, where quotes and `#` are Python's rather than the shell's. */
export function readVariableLine(line: string, position: SourcePosition): Dict {
  const separator = line.indexOf('=');
  if (separator < 0) throw unparsable('Expected name=value in a :vars section', position, 'Put = after the name.');
  const variables: Dict = new Map();
  setVariable(variables, line.slice(0, separator).trim(), line.slice(separator + 1).trim(), position);
  return variables;
}

function setVariable(variables: Dict, name: string, text: string, position: SourcePosition): void {
  const literal = NEVER_LITERAL.test(text) ? undefined : parsePythonLiteral(text);
  variables.set(name, trust(literal === undefined ? text : literal, position));
  recordPosition(variables, name, position);
}

function trust(value: Value, position: SourcePosition): Value {
  if (typeof value === 'string') return trustedText(value, position);
  if (value instanceof PyBytes) return trustedText(value.bytes.toString(), position);
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, trust(item, position)]));
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => trust(item, position));
  return value instanceof Tuple ? tuple(items) : items;
}
