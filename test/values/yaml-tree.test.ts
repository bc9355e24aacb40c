import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { readTree } from '../../src/values/yaml/tree.js';

const pyyaml = JSON.parse(readFileSync(new URL('fixtures/pyyaml.json', import.meta.url), 'utf8'));

function assertSameInParts(text: string) {
  const [whole, inParts] = [Infinity, 1].map((lexemes) => readTree(text, () => {}, lexemes));
  if (whole.error) assert.ok(inParts.error, text);
  else assert.deepEqual(inParts, whole, text);
}

describe('YAML that is read in parts', () => {
  it('is what it is whole, for the recorded texts and with a directive', () => {
    for (const text of [...Object.keys(pyyaml), '%TAG !y! tag:yaml.org,2002:\n--- &a\n- !y!str 1\n- 2\n- 3\n- 4\n- 5'])
      assertSameInParts(text);
  });

  it('is what it is whole, in any style and after any slip', () => {
    const data = fc.array(fc.jsonValue({ maxDepth: 3 }), { minLength: 5 });
    const slip = fc.constantFrom(
      '',
      ' ',
      '\n',
      '\n\n\n\n\n',
      ' # c\n',
      '\n# c\n',
      ',',
      ': ',
      '- ',
      '? ',
      '&a ',
      '*a',
      ']',
    );
    const property = fc.property(data, fc.constantFrom('block', 'flow'), slip, fc.nat(), (value, style, added, at) => {
      const text = stringify(value, { collectionStyle: style });
      assertSameInParts(text.slice(0, at % text.length) + added + text.slice(at % text.length));
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  for (const text of ['a: 1\nb: 2\nc: [3]\nd: [4]\n e: 5\nf: 6\ng: 7\nh: 8\n', '[a, b, c, "d" "e", f, g, h, i]']) {
    it(`has its error in the same place: ${JSON.stringify(text)}`, () => {
      const [whole, inParts] = [Infinity, 1].map((lexemes) => readTree(text, () => {}, lexemes).error);
      assert.deepEqual([inParts.code, inParts.pos], [whole.code, whole.pos]);
    });
  }
});
