import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parsePythonLiteral } from '../../src/values/literal.js';
import { pyRepr } from '../../src/values/text.js';
import { tuple } from '../../src/values/value.js';

describe('parsePythonLiteral', () => {
  for (const [text, expected] of [
    ['0x10', '16'],
    ['-1_0.50', '-10.5'],
    ['1, 2', '(1, 2)'],
    ["'a' r'\\n'", "'a\\\\n'"],
    ["b'\\xff'", "b'\\xff'"],
    ['[1,\n None] # note', '[1, None]'],
  ]) {
    it(`reads ${JSON.stringify(text)}`, () => assert.equal(pyRepr(parsePythonLiteral(text)), expected));
  }

  for (const text of ['', 'true', '010', '10.0.0.1', '1 2', '[1', '{[]: 1}', '1 + 1', 'f(1)', '['.repeat(100_000)]) {
    it(`takes ${JSON.stringify(text.slice(0, 12))} for no literal`, () => {
      assert.equal(parsePythonLiteral(text), undefined);
    });
  }

  it('reads back whatever pyRepr writes', () => {
    const text = fc.string({ unit: 'binary' });
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(
          fc.constant(null),
          fc.boolean(),
          fc.bigInt(),
          fc.double({ noNaN: true, noDefaultInfinity: true }),
          text,
        ),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.array(tie('value'), { maxLength: 3 }).map(tuple),
        fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map((entries) => new Map(entries)),
      ),
    }));
    fc.assert(
      fc.property(value, (original) => assert.deepEqual(parsePythonLiteral(pyRepr(original)), original)),
      { seed: 1, numRuns: 500 },
    );
  });
});
