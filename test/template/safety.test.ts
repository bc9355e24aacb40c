import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createTemplar } from '../../src/template/create-templar.js';
import { TemplateError } from '../../src/template/errors.js';
import { jinjaFilters } from '../../src/template/filters/jinja/index.js';
import { toValue } from '../../src/values/plain.js';
import { trustedText } from '../../src/values/value.js';
import { environment, files, render, templarFor } from './support.js';

describe('text from a host', () => {
  const fromHost = { r: toValue({ stdout: '{{ 6 * 7 }}', rule: '1 == 1', rc: 0 }) };
  const templar = templarFor('{alias: "{{ r.rule }}", own: 1 == 1}', { fromHost });

  for (const source of ['{{ r.stdout }}', '{{ [r.stdout][0] }}', "{{ lookup('items', [r.stdout ~ '']) }}"]) {
    it(`stays text in ${source}`, () => assert.equal(render(source, templar), '{{ 6 * 7 }}'));
  }

  for (const source of ['{{ r.rule }}', '{{ r.rc }} == 0', '{{ alias }}', "{{ lookup('vars', 'own') }}"]) {
    it(`is refused as the condition ${source}`, () => {
      assert.throws(() => templar.condition(trustedText(source)), { code: 'condition-unsafe' });
    });
  }

  it('may be compared in a condition', () => {
    assert.equal(templar.condition('r.rc == 0'), true);
    assert.equal(templar.condition(trustedText('{{ r.rc == 1 }}')), false);
  });

  it('is traced through variables', () => {
    assert.equal(templar.resolveTraced(trustedText('{{ alias }}')).fromHost, true);
    assert.equal(templar.resolveTraced(trustedText('{{ own }}')).fromHost, false);
  });

  it('is assumed where the scope cannot tell', () => {
    const unknowing = createTemplar({ lookup: () => '1 == 1', names: () => [] }, files, environment);
    assert.throws(() => unknowing.condition(trustedText('{{ any }}')), { code: 'condition-unsafe' });
  });
});

describe("JavaScript's objects", () => {
  const owners = ["''", '[]', '{}', '(1)', '()', 'range', 'namespace()', 'cycler(1)', "''.upper", 'now()'];
  for (const name of ['constructor', '__proto__', 'prototype', 'toString', 'length', 'call', 'typeName']) {
    it(`do not show their ${name}`, () => {
      for (const owner of owners) {
        assert.equal(render(`{{ ${owner}.${name} is defined or ${owner}['${name}'] is defined }}`), false, owner);
      }
    });
  }

  it('are not among the globals, filters or keyword arguments', () => {
    assert.equal(render('{{ process is defined or globalThis is defined or constructor is defined }}'), false);
    assert.throws(() => render('{{ 1 | constructor }}'), /no filter named/);
    assert.throws(() => render('{{ [] | join(__proto__=1) }}'), /unexpected keyword/);
  });
});

describe('limits', () => {
  for (const [source, what] of [
    ['{{ range(10 ** 12) }}', /items in a list/],
    ['{{ [1] * 10 ** 9 }}', /items in a list/],
    ["{{ 'a' * 10 ** 12 }}", /characters in a text/],
    ["{{ '%999999999999d' % 1 }}", /characters in a text/],
    ["{{ 'a' | center(10 ** 12) }}", /characters in a text/],
    ['{{ 9 ** (9 ** 9) }}', /bits in an integer/],
    [`{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`, /levels of nesting/],
    ['{% if 1 %}'.repeat(5000), /levels of nesting/],
    ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', /nested macro calls/],
    ['{% set l = [] %}{{ l.append(l) }}{{ l }}', /recurses without end/],
  ]) {
    it(`refuse ${source.slice(0, 50)}`, () => {
      assert.throws(
        () => render(source),
        (error) => error instanceof TemplateError && what.test(error.message) && error.position.line === 7,
      );
    });
  }
});

describe('any input', () => {
  const settings = { seed: 3, numRuns: 2000 };
  const templar = templarFor('{x: [1, a], d: {k: 2.5}}');

  function assertNoCrash(source) {
    try {
      render(source, templar);
    } catch (error) {
      assert.ok(error instanceof TemplateError, `${source}: ${error.stack}`);
    }
  }

  it('gives a result or a TemplateError, whatever the tokens', () => {
    const words = `{{ }} {% %} {# #} -%} if else endif for in endfor set = macro endmacro call raw endraw is not
      x d k 1 2.5 'a' " ( ) [ ] { } , : . | ~ + * % ** < join default`.split(/\s+/);
    const source = fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((tokens) => tokens.join(' '));
    fc.assert(
      fc.property(source, (text) => [text, `{{ ${text} }}`, `{% ${text} %}`].forEach(assertNoCrash)),
      settings,
    );
  });

  it("gives a result or a TemplateError, whatever Jinja's filters are given", () => {
    const value = fc.constantFrom('x', 'd', '0', '-1', '2.5', "'a b'", "''", 'none', 'true', '[]', 'missing', '[d]');
    const call = fc.tuple(value, fc.constantFrom(...Object.keys(jinjaFilters)), fc.array(value, { maxLength: 3 }));
    fc.assert(
      fc.property(call, ([input, name, args]) => assertNoCrash(`{{ ${input} | ${name}(${args.join()}) }}`)),
      settings,
    );
  });
});
