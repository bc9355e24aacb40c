import { collectionCounter, positionFinder, type DocumentOptions } from './document.js';
import type { Value } from './value.js';
import { ValueConstructor } from './yaml/construct.js';
import { readSimpleMappings } from './yaml/simple-mappings.js';
import { parseYamlSyntax, yamlError } from './yaml/syntax.js';

const CONTROL_CHARACTER = /[^\t\n -~\x85\xa0-\ufffd]/;

/** From this many characters on, the short cut for simple mappings is tried first. */
export const LARGE_TEXT = 16_384;

interface Place {
  readonly expected: 'one' | 'many';
  readonly firstLine: number;
  readonly depth: number;
  readonly count: () => void;
}

/** One document, as PyYAML reads it with Ansible's tags; null if the text has none. Throws InputError. */
export function parseYaml(text: string, options: DocumentOptions = {}): Value {
  return readDocuments(text, options, 'one')[0] ?? null;
}

export function parseYamlDocuments(text: string, options: DocumentOptions = {}): Value[] {
  return readDocuments(text, options, 'many');
}

function readDocuments(written: string, options: DocumentOptions, expected: Place['expected']): Value[] {
  const normalized = written.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const control = normalized.search(CONTROL_CHARACTER);
  if (control >= 0) {
    const position = positionFinder(normalized, options.file)(control);
    throw yamlError('control characters are not allowed', position, 'Remove it, and save the file as UTF-8.');
  }
  const count = collectionCounter(options.file);
  const simple =
    normalized.length >= LARGE_TEXT &&
    readSimpleMappings(normalized, options, count, (part, firstLine, depth) => {
      return parseFully(part, options, { expected: 'one', firstLine, depth, count })[0] ?? null;
    });
  if (simple) return [simple];
  return parseFully(normalized, options, { expected, firstLine: 1, depth: 0, count: collectionCounter(options.file) });
}

function parseFully(source: string, options: DocumentOptions, { expected, firstLine, depth, count }: Place): Value[] {
  const { text, documents } = parseYamlSyntax(source, options.file, count);
  const positionAt = positionFinder(text, options.file, firstLine);
  const second = documents[1];
  if (second && expected === 'one') {
    throw yamlError('a second document starts here', positionAt(second.offset), 'Remove this --- line.');
  }
  return documents.map(({ contents }) => new ValueConstructor(positionAt, options).construct(contents, depth));
}
