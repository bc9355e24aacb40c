import type { ErrorCode, YAMLError } from 'yaml';
import { InputError } from '../../core/errors.js';
import type { SourcePosition } from '../../core/source.js';
import { collectionCounter, MAX_NESTING, nestedTooDeep, positionFinder } from '../document.js';
import { findContinuedValues, indentContinuations } from './continuations.js';
import { readTree, type YamlNode, type YamlTree } from './tree.js';

export interface YamlSyntax extends YamlTree {
  /** The text that the documents' offsets refer to. */
  readonly text: string;
}

const QUOTE_TEMPLATE = 'Put quotes around a value that starts with {{, as in name: "{{ value }}".';
const LINE_UP = 'Line it up with the other entries of its list or mapping.';
const COLON_IN_VALUE = 'Put quotes around a value that holds ": ", or else correct the indentation.';
const CLOSE = 'Add the missing quote, bracket, comma or colon.';

const FIXES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'Use single quotes, or write each backslash twice.',
  BAD_INDENT: LINE_UP,
  BAD_SCALAR_START: 'Put quotes around the value.',
  BLOCK_AS_IMPLICIT_KEY: COLON_IN_VALUE,
  MISSING_CHAR: CLOSE,
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key is followed by a colon and a space.',
  TAB_AS_INDENT: 'Indent with spaces: YAML allows no tabs there.',
};

// The package's parser is slow to give up on these, so they are refused before it starts.
const ENDLESS_OPENING = new RegExp(`^[^#"'\\n]*?(?:[[{] *|- +){${MAX_NESTING * 5}}`, 'm');

/** Parses structure only: every scalar is still text, and no tag is resolved. */
export function parseYamlSyntax(text: string, file: string | undefined, countCollection: () => void): YamlSyntax {
  const opening = ENDLESS_OPENING.exec(text);
  if (opening) throw nestedTooDeep(positionFinder(text, file)(opening.index));

  const strict = parse(text, file, countCollection);
  if (!strict.error) return strict;

  const continued = findContinuedValues(text);
  const lenient =
    continued.length > 0 ? parse(indentContinuations(text, continued), file, collectionCounter(file)) : strict;
  const { error } = lenient;
  if (!error) return lenient;

  const position = positionFinder(lenient.text, file)(offsetOf(error, lenient.text));
  const positionAt = positionFinder(text, file);
  const runaway = continued.find(
    ({ start, end }) => /["']/.test(text[start]!) && positionAt(end).line === position.line,
  );
  if (runaway) throw yamlError('this quote is not closed where it should be', positionAt(runaway.start), CLOSE);
  const lines = text.split('\n');
  const indented = error.code === 'BLOCK_AS_IMPLICIT_KEY' && overIndentedKeyAfter(lines, position.line);
  if (indented)
    throw yamlError('this key is indented under a line that has a value', { ...position, line: indented }, LINE_UP);
  throw explainSyntax(error, position, lines[position.line - 1] ?? '');
}

/** One entry of a larger text. Undefined if it has an error, which only the whole text can explain. */
export function parseYamlPart(text: string, countCollection: () => void): YamlNode | undefined {
  if (ENDLESS_OPENING.test(text)) return undefined;
  try {
    const { documents, error } = readTree(text, countCollection);
    return error || documents.length !== 1 ? undefined : documents[0]!.contents;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The package blames the value that such a key seems to continue. Gives the key's own line. */
function overIndentedKeyAfter(lines: readonly string[], line: number): number | undefined {
  const valueLine = lines[line - 1] ?? '';
  if (valueLine.split(/:(?:\s|$)/).length > 2) return undefined;
  const next = lines.findIndex((text, index) => index >= line && /^\s*[^\s#]/.test(text));
  return next >= 0 && lines[next]!.search(/\S/) > valueLine.search(/\S/) ? next + 1 : undefined;
}

export function yamlError(reason: string, position: SourcePosition, fix: string): InputError {
  return new InputError(`Invalid YAML: ${reason}`, { position, fix });
}

export function unquotedTemplate(position: SourcePosition): InputError {
  return yamlError('an unquoted {{ starts a mapping, not a template', position, QUOTE_TEMPLATE);
}

function parse(text: string, file: string | undefined, countCollection: () => void): YamlSyntax {
  try {
    return { text, ...readTree(text, countCollection) };
  } catch (error) {
    throw error instanceof RangeError ? nestedTooDeep({ file: file ?? '<text>' }) : error;
  }
}

/** The package places an open quote at the end of the file, and a misaligned entry at the end of the one before. */
function offsetOf({ code, message, pos: [offset] }: YAMLError, text: string): number {
  const quote = /^Missing closing (["'])/.exec(message)?.[1];
  if (quote) return text.lastIndexOf(quote, offset - 1);
  return code === 'BAD_INDENT' ? offset + /^(?:\s|#.*)*/.exec(text.slice(offset))![0].length : offset;
}

export function explainSyntax({ code, message }: YAMLError, position: SourcePosition, line: string): InputError {
  if (code === 'RESOURCE_EXHAUSTION') return nestedTooDeep(position);
  if (/^\s*(?:- +|[\w.-]+: +)+\{\{/.test(line)) return unquotedTemplate(position);
  if (line.includes('\u00a0')) return yamlError('this line has a no-break space', position, 'Use a plain space.');
  if (line.startsWith('```')) return yamlError('this is a Markdown fence', position, 'Remove the lines of backticks.');
  if (/^ *[|>]/.test(line))
    return yamlError('this | or > belongs to no key', position, 'Move it to the line of its key.');
  // The package quotes the unexpected text, which may be a secret.
  const reason = message.replace(/: ".*/s, '').replace(/["']quote/, 'quote');
  return yamlError(reason, position, FIXES[code] ?? 'Check the indentation and the quotes of this line.');
}
