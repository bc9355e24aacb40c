import assert from 'node:assert/strict';
import fc from 'fast-check';
import { importsOf } from '../../../src/modules/bridge/imports.js';

describe("a Python source's imports", () => {
  const cases: [string, string[]][] = [
    ['import a.b as c, d', ['a.b', 'd']],
    ['from a import b as c, d', ['a', 'a.b', 'a.d']],
    ['from a import *', ['a']],
    ['from a import (  # one (or two)\r\n  b,\r\n  c,\r\n)', ['a', 'a.b', 'a.c']],
    ['from a \\\n  import b, \\\n  c', ['a', 'a.b', 'a.c']],
    ['def f():\n\ttry: import a; import b', ['a', 'b']],
    ['from . import a', ['p.q', 'p.q.a']],
    ['from ..r.s import a', ['p.r.s', 'p.r.s.a']],
    ['# import a\nimportant = 1', []],
  ];
  for (const [source, names] of cases) {
    it(JSON.stringify(source), () => assert.deepEqual(importsOf(source, 'p.q'), names));
  }

  it('are found whatever other statements stand around them', () => {
    const line = fc.constantFrom(
      '',
      '# (',
      'x = ")"',
      'x = "#"',
      'import os',
      'if x:',
      '"""import it',
      'from a import (b)',
    );
    const property = fc.property(fc.array(line), fc.array(line), (before, after) =>
      importsOf([...before, '  from m import n', ...after].join('\n'), 'p').includes('m.n'),
    );
    fc.assert(property, { seed: 1 });
  });
});
