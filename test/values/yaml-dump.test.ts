import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parseJson } from '../../src/values/json.js';
import { dumpYaml } from '../../src/values/yaml-dump.js';
import { parseYaml } from '../../src/values/yaml-load.js';

describe('dumpYaml', () => {
  it('writes what PyYAML 6.0.3 on libyaml 0.2.5 wrote for the same data and options', () => {
    const cases = readFileSync(new URL('fixtures/yaml-dump.jsonl', import.meta.url), 'utf8')
      .trimEnd()
      .split('\n');
    for (const [json, options, expected] of cases.map((line) => JSON.parse(line))) {
      assert.equal(dumpYaml(parseJson(json), options), expected, json);
    }
  });

  it('writes text that reads back the same', () => {
    const text = fc.string({
      unit: fc.constantFrom(...Array.from('ab1.: #-\'"\n\té[,'), 'yes', 'a long word '),
      maxLength: 30,
    });
    fc.assert(
      fc.property(text, fc.array(text), fc.boolean(), (key, items, flowStyle) => {
        const value = new Map([[key, items]]);
        assert.deepEqual(parseYaml(dumpYaml(value, { flowStyle, width: 20 })), value);
      }),
      { seed: 1 },
    );
  });
});
