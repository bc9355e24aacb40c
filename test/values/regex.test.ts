import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compilePythonRegex, escapePythonRegex } from '../../src/values/regex.js';

describe('Python regular expressions', () => {
  const marked = [
    ['a$', 'a\n', '<a>\n'],
    ['a\\Z', 'a\n', 'a\n'],
    ['(?m)^', 'a\rb\nc', '<>a\rb\n<>c'],
    ['.', '\r😀\n', '<\r><😀>\n'],
    ['\\w+', 'é_٣ b', '<é_٣> <b>'],
    ['(?a)\\w+', 'éa', 'é<a>'],
    ['\\bé', 'aé é', 'aé <é>'],
    ['[^\\W\\d]+', 'a1é', '<a>1<é>'],
    ['[]a-]+', 'a]-b', '<a]->b'],
    ['a{,2}}{', 'aaa}{', 'a<aa}{>'],
    ['(?i:a)b', 'AB Ab', 'AB <Ab>'],
    ['(?i)a(?-i:b)', 'AB Ab', 'AB <Ab>'],
    ['(?x) a \\  b # note', 'a b', '<a b>'],
    ['(?P<q>["\'])a(?P=q)', '"a\' "a"', '"a\' <"a">'],
    ['a*+a|(?>b+)b', 'aabb', 'aabb'],
    ['|a', 'a', '<><a><>'],
    ['x*', 'ax', '<>a<x><>'],
  ];
  for (const [pattern, text, expected] of marked) {
    it(`matches ${pattern} where Python does`, () => {
      assert.equal(compilePythonRegex(pattern).sub('<\\g<0>>', text), expected);
    });
  }

  for (const pattern of [
    '(',
    ')',
    '[a',
    '*a',
    'a**',
    '\\p{L}',
    '(?<n>a)',
    '[z-a]',
    '[\\w-a]',
    'a{2,1}',
    'a(?i)',
    '\\2',
  ]) {
    it(`rejects ${pattern}, as Python does`, () => {
      assert.throws(() => compilePythonRegex(pattern), /invalid regular expression/);
    });
  }

  for (const pattern of [
    '(a)?(?(1)b|c)',
    '(a)?\\1',
    '\\N{EM DASH}',
    '(a*?)*',
    `${'('.repeat(300)}${')'.repeat(300)}`,
  ]) {
    it(`refuses ${pattern.slice(0, 20)}, which it cannot give Python's meaning`, () => {
      assert.throws(() => compilePythonRegex(pattern), /not supported/);
    });
  }

  it('refuses to read a group whose text would differ from Python', () => {
    const match = compilePythonRegex('(?:(a)|b)+').match('ab')!;
    assert.equal(match.text, 'ab');
    assert.throws(() => match.group(1), /not supported/);
  });

  it('splits and counts', () => {
    assert.deepEqual(compilePythonRegex('(,)|;').split('a,b;c,d', 2), ['a', ',', 'b', null, 'c,d']);
    assert.deepEqual(compilePythonRegex('a', { ignoreCase: true }).subn('\\n', 'aAa', 2), ['\n\na', 2]);
  });

  it('matches any escaped text with itself', () => {
    const matchesItself = (text: string) =>
      compilePythonRegex(`(?x)${escapePythonRegex(text)}`).fullmatch(text)?.text === text;
    fc.assert(fc.property(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), matchesItself), { seed: 1 });
  });
});
