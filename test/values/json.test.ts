import assert from 'node:assert/strict';
import fc from 'fast-check';
import { InputError } from '../../src/core/errors.js';
import { dumpJson, parseJson } from '../../src/values/json.js';
import { pyRepr } from '../../src/values/text.js';
import { TemplateString, type Value } from '../../src/values/value.js';

describe('JSON', () => {
  it('keeps ints, floats and the order of keys', () => {
    const text = '{"2": 12345678901234567890, "1": [1.0, 1e3, -Infinity, null, true, "\\u00e9\\""]}';
    assert.equal(pyRepr(parseJson(text)), `{'2': 12345678901234567890, '1': [1.0, 1000.0, -inf, None, True, 'é"']}`);
  });

  for (const [text, message] of [
    ['', 'Expecting value: line 1 column 1 (char 0)'],
    ['[1,\n]', 'Expecting value: line 2 column 1 (char 4)'],
    ["{'a': 1}", 'Expecting property name enclosed in double quotes: line 1 column 2 (char 1)'],
    ['01', 'Extra data: line 1 column 2 (char 1)'],
    ['"a', 'Unterminated string starting at: line 1 column 1 (char 0)'],
  ]) {
    it(`refuses ${JSON.stringify(text)} in Python's words`, () => assert.throws(() => parseJson(text), { message }));
  }

  it('refuses endless nesting', () => assert.throws(() => parseJson('['.repeat(100_000)), InputError));

  it('makes templates and vault values only of trusted text', () => {
    const text = '["{{ a }}", {"__ansible_unsafe": "{{ a }}"}]';
    assert.deepEqual(parseJson(text), ['{{ a }}', new Map([['__ansible_unsafe', '{{ a }}']])]);
    const [template, unsafe] = parseJson(text, { trusted: true }) as Value[];
    assert.ok(template instanceof TemplateString);
    assert.equal(unsafe, '{{ a }}');
  });

  it('writes as json.dumps does', () => {
    const value = parseJson('{"b": [1.0, {}], "a": "é😀"}');
    assert.equal(dumpJson(value), '{"b": [1.0, {}], "a": "\\u00e9\\ud83d\\ude00"}');
    assert.equal(dumpJson(value, { separators: [',', ':'], ensureAscii: false }), '{"b":[1.0,{}],"a":"é😀"}');
    assert.equal(
      dumpJson(value, { indent: 1, sortKeys: true, ensureAscii: false }),
      '{\n "a": "é😀",\n "b": [\n  1.0,\n  {}\n ]\n}',
    );
    assert.equal(dumpJson(new Map<Value, Value>().set(1n, null).set(true, NaN)), '{"1": null, "true": NaN}');
  });

  it('reads and writes any JSON without loss', () => {
    const property = fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
      assert.deepEqual(JSON.parse(dumpJson(parseJson(text), { indent: 2 })), JSON.parse(text));
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });
});
