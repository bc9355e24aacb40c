import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseCsv } from '../../src/values/csv.js';
import { fnmatch } from '../../src/values/fnmatch.js';
import { quoteShellWord, splitShellWords } from '../../src/values/shell-words.js';

describe('splitShellWords', () => {
  it('splits as shlex does', () => {
    assert.deepEqual(splitShellWords(`a\\ b "c\\"\\d"'\\' '' e#f`), ['a b', 'c"\\d\\', '', 'e#f']);
    assert.deepEqual(splitShellWords('a "#" b#c\nd', { comments: true }), ['a', '#', 'b', 'd']);
    assert.throws(() => splitShellWords(`"${'a '.repeat(5000)}`), /No closing quotation/);
  });

  it('gives back any quoted words', () => {
    fc.assert(
      fc.property(fc.array(fc.string()), (words) => {
        assert.deepEqual(splitShellWords(words.map(quoteShellWord).join(' ')), words);
      }),
      { seed: 1 },
    );
  });
});

describe('fnmatch', () => {
  const cases = [
    ['.a/b', '*', true],
    ['b', '[!a]', true],
    ['b', '[^a]', false],
    [']', '[]]', true],
    ['[a', '[a', true],
    ['b', '[c-a]', false],
    ['axb', 'a.b', false],
    ['A', 'a', false],
  ] as const;
  for (const [name, pattern, expected] of cases) {
    it(`${expected ? 'matches' : 'does not match'} ${name} with ${pattern}`, () =>
      assert.equal(fnmatch(name, pattern), expected));
  }
});

describe('parseCsv', () => {
  it('gives back any quoted rows', () => {
    const row = fc.array(fc.string({ unit: fc.constantFrom('a', ',', '"', '\r', '\n', ' ') }), { minLength: 1 });
    fc.assert(
      fc.property(fc.array(row), (rows) => {
        const text = rows
          .map((fields) => fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(','))
          .join('\r\n');
        assert.deepEqual(parseCsv(text, { delimiter: ',', strict: true }), rows);
      }),
      { seed: 1 },
    );
  });
});
