import { positionFinder, type DocumentOptions } from './document.js';
import type { Value } from './value.js';
import { ValueConstructor } from './yaml/construct.js';
import { readSimpleMappings } from './yaml/simple-mappings.js';
import { parseYamlSyntax, yamlError } from './yaml/syntax.js';

const CONTROL_CHARACTER = /[^\t\n -~\x85\xa0-\ufffd]/;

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
  const simple = readSimpleMappings(normalized, options);
  if (simple) return [simple];

  const { text, documents } = parseYamlSyntax(normalized, options.file);
  const positionAt = positionFinder(text, options.file);
  const second = documents[1];
  if (second && expected === 'one') {
    throw yamlError('a second document starts here', positionAt(second.range[0]), 'Remove this --- line.');
  }
  return documents.map(({ contents }) => new ValueConstructor(text, positionAt, options).construct(contents));
}
