import { collectionCounter, positionFinder, type DocumentOptions } from './document.js';
import type { Value } from './value.js';
import { ValueConstructor } from './yaml/construct.js';
import { readSimpleBlocks } from './yaml/simple-blocks.js';
import { parseYamlPart, parseYamlSyntax, yamlError, type YamlSyntax } from './yaml/syntax.js';

const CONTROL_CHARACTER = /[^\t\n -~\x85\xa0-\ufffd]/;

/** From this many characters on, the short cut for simple blocks is tried first. */
export const LARGE_TEXT = 16_384;

/** One document, as PyYAML reads it with Ansible's tags; null if the text has none. Throws InputError. */
export function parseYaml(text: string, options: DocumentOptions = {}): Value {
  return readDocuments(text, options, 'one')[0] ?? null;
}

export function parseYamlDocuments(text: string, options: DocumentOptions = {}): Value[] {
  return readDocuments(text, options, 'many');
}

function readDocuments(written: string, options: DocumentOptions, expected: 'one' | 'many'): Value[] {
  const normalized = written.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const control = normalized.search(CONTROL_CHARACTER);
  if (control >= 0) {
    const position = positionFinder(normalized, options.file)(control);
    throw yamlError('control characters are not allowed', position, 'Remove it, and save the file as UTF-8.');
  }
  const { text, documents } = parseSyntax(normalized, options.file);
  const positionAt = positionFinder(text, options.file);
  const second = documents[1];
  if (second && expected === 'one') {
    throw yamlError('a second document starts here', positionAt(second.offset), 'Remove this --- line.');
  }
  return documents.map(({ contents }) => new ValueConstructor(positionAt, options).construct(contents));
}

function parseSyntax(text: string, file: string | undefined): YamlSyntax {
  const count = collectionCounter(file);
  const contents = text.length >= LARGE_TEXT && readSimpleBlocks(text, count, (part) => parseYamlPart(part, count));
  if (contents) return { text, documents: [{ offset: 0, contents }], error: undefined };
  return parseYamlSyntax(text, file, collectionCounter(file));
}
