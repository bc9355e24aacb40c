import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { InputError } from '../../src/core/errors.js';
import { parseData } from '../../src/values/data-file.js';
import { positionOf } from '../../src/values/positions.js';
import { pyRepr } from '../../src/values/text.js';
import { TemplateString, type Dict, type Value } from '../../src/values/value.js';
import { LARGE_TEXT, parseYaml, parseYamlDocuments } from '../../src/values/yaml-load.js';
import { readSimpleBlocks } from '../../src/values/yaml/simple-blocks.js';
import { SHAPE_NAMES, variableFile } from '../bench/variable-files.js';
import { inputError } from '../support/scratch-files.js';

// Python's repr() of what PyYAML 6 on libyaml loads from each text, or null where it refuses.
const pyyaml = JSON.parse(readFileSync(new URL('fixtures/pyyaml.json', import.meta.url), 'utf8'));
const own = { file: 'x.yml', trusted: true };

function withLines(value: Value): unknown {
  if (Array.isArray(value)) return value.map((item, index) => [positionOf(value, index), withLines(item)]);
  if (!(value instanceof Map)) return value;
  return Array.from(value, ([key, item]) => [key, positionOf(value, key), withLines(item)]);
}

describe('reading YAML', () => {
  for (const [text, expected] of Object.entries(pyyaml)) {
    it(`agrees with PyYAML on ${JSON.stringify(text)}`, () => {
      if (expected === null) assert.throws(() => parseYamlDocuments(text), InputError);
      else assert.equal(pyRepr(parseYamlDocuments(text)), expected);
    });
  }

  it('makes templates only of trusted text without !unsafe', () => {
    const text = 'a: &t "{{ x }}"\nb: !unsafe "{{ x }}"\nc: !unsafe [*t, {d: "{{ x }}"}]\n"{{ x }}": 1\n';
    const data = parseYaml(text, own) as Dict;
    assert.ok(data.get('a') instanceof TemplateString);
    assert.deepEqual([data.get('b'), data.get('c')], ['{{ x }}', ['{{ x }}', new Map([['d', '{{ x }}']])]]);
    assert.equal(data.get('{{ x }}'), 1n);
    assert.equal((parseYaml(text) as Dict).get('a'), '{{ x }}');
  });

  it('records where keys and items were written, through merges and continued lines', () => {
    const data = parseYaml('base: &b\n  x: "one\ntwo"\nmore:\n  <<: *b\n  list:\n    - a\n    - b\n', own) as Dict;
    const more = data.get('more') as Dict;
    assert.deepEqual(positionOf(more, 'x'), { file: 'x.yml', line: 2, column: 3 });
    assert.deepEqual(positionOf(more.get('list') as Value[], 1), { file: 'x.yml', line: 8, column: 7 });
  });

  it('reads a byte-order mark and CRLF like a clean file', () => {
    const text = 'a: |\n  é\n  y\nb: "x\n  y"\n';
    assert.deepEqual(parseYaml(`\ufeff${text.replaceAll('\n', '\r\n')}`), parseYaml(text));
  });

  it('warns of a key that is set twice', () => {
    const lines: unknown[] = [];
    parseYaml('a: 1\nb: 2\na: 3\n', { ...own, warn: (_message, { line }) => lines.push(line) });
    assert.deepEqual(lines, [3]);
  });

  const aliasBomb = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);
  const refusals: [string, string, number, RegExp][] = [
    ['an unquoted template', 'a: 1\nb: {{ x }}\n', 2, /quotes around/],
    ['an unquoted template with more text', 'a: 1\nb: {{ x }}/y\n', 2, /quotes around a value that starts with/],
    ['a tab as indentation', 'a:\n\tb: 1\n', 2, /spaces/],
    ['a colon in a value', 'a: 1\nb: c: d\n', 2, /quotes/],
    ['a quote left open', 'a: "x\nb: 1\nc: "y"\n', 1, /not closed/],
    ['a quote never closed', 'a: 1\nb: "x\nc: 2\nd: 3\n', 2, /closing quote/],
    ['an unknown tag', 'a: !secret x\n', 1, /tag !secret/],
    ['an unknown alias', 'a: *.txt\n', 1, /anchor/],
    ['an alias of its own parent', 'a: &x [*x]\n', 1, /anchor/],
    ['a day that does not exist', 'a: 2023-02-30\n', 1, /no date/],
    ['a second document', 'a: 1\n---\nb: 2\n', 2, /second document/],
    ['a control character', 'a: 1\nb: \0\n', 2, /control/],
    ['deep nesting', `a: ${'['.repeat(300)}${']'.repeat(300)}`, 1, /limit of 200/],
    ['endless nesting', `a: ${'['.repeat(100_000)}`, 1, /limit of 200/],
    ['an alias bomb', ['l0: &l0 x', ...aliasBomb].join('\n'), 8, /aliases/],
  ];
  for (const [name, text, line, words] of refusals) {
    it(`refuses ${name}`, () => assert.throws(() => parseYaml(text, own), inputError(`x.yml:${line}`, words)));
  }

  it('reads JSON text as JSON', () => {
    assert.deepEqual(parseData('[1e3,\n\t2]'), [1000, 2n]);
    assert.deepEqual(parseData('[1e3, no]'), ['1e3', false]);
    assert.throws(() => parseData('{"a": 1\n"b": 2}', { file: 'x.json' }), inputError('x.json:2', /Invalid JSON/));
  });

  it('gives a value or an InputError for any text', () => {
    const pieces = [
      'a',
      ': ',
      '- ',
      '\n',
      '  ',
      '"',
      "'",
      '[',
      ']',
      '{',
      '}',
      ',',
      '#',
      '|',
      '&x ',
      '*x',
      '? ',
      '<<',
      '!',
    ];
    const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
      try {
        parseYaml(parts.join(''), own);
        return true;
      } catch (error) {
        return error instanceof InputError && error.position?.line !== undefined;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  describe('a large file, for which there is a short cut,', () => {
    const outcome = (text: string) => {
      const warnings: unknown[] = [];
      try {
        return [withLines(parseYaml(text, { ...own, warn: (...warning) => warnings.push(warning) })), warnings];
      } catch (error) {
        return (error as InputError).toFinding();
      }
    };
    const compare = (text: string) =>
      assert.deepEqual(outcome(`${'#'.repeat(LARGE_TEXT)}\n${text}`), outcome(`#\n${text}`));
    const words = fc.constantFrom(
      ...['1', '-1', '0644', '~', 'x:y', 'x:', 'a#b', 'a b', 'a  b, c', 'a :b', 'é', '2001-13-45', '...', '-', '- a'],
      ...[
        '"{{ t }}"',
        "'it''s'",
        '"a\\n"',
        '"',
        '"a"b',
        'a {{ t }}',
        '{{ t }}',
        '!unsafe a',
        '!x',
        '? a',
        'a\tb',
        '\t',
      ],
      ...[
        '{}',
        '[]',
        '[1]',
        '[a b, "{{ t }}" ]',
        '{a: 1, b: [c]}',
        '{a, b}',
        '{a: }',
        '[a: b]',
        '[a,]',
        '[a',
        '{"a":1}',
      ],
      ...['|', '|-', '|+', '>', '&x 1', '&x', '&x [1]', '&x *x', '&x |', '*x', '[*x]', '*y'],
    );
    const keys = fc.constantFrom('a', 'b.c', 'no', '10', 'd 1', '"e"', "'f' ", '<<', 'g:h', '&x k', '-k');
    const runs = Number(process.env.TSPROV_PROPERTY_RUNS ?? 3000);

    it('is read exactly like a small one, whatever its lines', () => {
      const line = fc.tuple(
        fc.constantFrom('', '', '', ' ', '  ', '  ', '    '),
        fc.constantFrom('', '', '', '- ', '-  ', '- - ', '-'),
        fc.oneof(
          keys.map((key) => `${key}: `),
          fc.constantFrom('', 'a:', 'e:', '# f:', '---'),
        ),
        fc.oneof(fc.constant(''), words),
        fc.constantFrom('\n', '\n', '\n', ' \n', ' # note\n', '\n\n', ''),
      );
      const property = fc.property(fc.array(line, { maxLength: 5 }), (lines) => compare(lines.flat().join('')));
      fc.assert(property, { seed: 2, numRuns: runs });
    });

    it('is read exactly like a small one, however it is nested', () => {
      const indented = (lines: string[], margin: string) => lines.map((line) => line && margin + line);
      const textLines = fc.array(fc.constantFrom('text', 'a: b', ' more', '', '  ', '# c', '\tt'), { maxLength: 3 });
      const { block } = fc.letrec((tie) => ({
        // What follows a dash or a colon on its line, and the lines below.
        value: fc.oneof(
          { maxDepth: 3 },
          fc.oneof(words, fc.constantFrom('1', 'word')).map((word) => [` ${word}`]),
          fc
            .tuple(fc.constantFrom(' |', ' |-', ' a'), textLines)
            .map(([head, lines]) => [head, ...indented(lines, '  ')]),
          fc
            .tuple(fc.constantFrom('', '', ' &x', ' # c'), fc.constantFrom('  ', '  ', ' ', ''), tie('block'))
            .map(([head, margin, lines]) => [head, ...indented(lines, margin)]),
        ),
        entry: fc.tuple(keys, tie('value')).map(([key, [head, ...rest]]) => [`${key}:${head}`, ...rest]),
        item: fc.oneof(
          { maxDepth: 3 },
          tie('value').map(([head, ...rest]) => [`-${head}`, ...rest]),
          tie('block').map(([head, ...rest]) => [`- ${head}`, ...indented(rest, '  ')]),
        ),
        block: fc
          .oneof(...['entry', 'item'].map((name) => fc.array(tie(name), { minLength: 1, maxLength: 3 })))
          .map((entries) => entries.flat()),
      }));
      const property = fc.property(block, fc.constantFrom('\n', ''), (lines, end) =>
        compare(`---\n${lines.join('\n')}${end}`),
      );
      fc.assert(property, { seed: 3, numRuns: runs / 2 });
    });

    for (const shape of SHAPE_NAMES.filter((name) => name !== 'JSON')) {
      it(`needs no full parser for ${shape}`, () => {
        const { text } = variableFile(shape, 2000);
        assert.ok(readSimpleBlocks(text, () => {}, assert.fail));
        compare(text);
      });
    }
  });
});
