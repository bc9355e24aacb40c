import assert from 'node:assert/strict';
import { join } from 'node:path';
import { checkCondition, checkTemplate } from '../../src/template/check.js';
import { UndefinedVariableError } from '../../src/template/errors.js';
import { defineFilter } from '../../src/template/plugins.js';
import { toValue } from '../../src/values/plain.js';
import { trustedText, VaultString } from '../../src/values/value.js';
import { scratchFiles } from '../support/scratch-files.js';
import { environment, fixtures, render, templarFor } from './support.js';

const template = (name) => join(fixtures, 'templates', name);

describe('Templar', () => {
  describe('conditions', () => {
    const templar = templarFor('{n: 3, rule: n == 3, word: "false"}');
    for (const [condition, expected] of [
      ['n == 3', true],
      ['n > 3', false],
      ['word', true],
      ["'a\\nb' | length == 3", true],
      ['{{ n }} == 4', false],
      ['{{ rule }}', true],
      ['{{ word }}', false],
      ["{{ '' }}", false],
      ['{{ [n] }}', true],
      ['', true],
    ]) {
      it(`${JSON.stringify(condition)} is ${expected}`, () => {
        assert.equal(templar.condition(trustedText(condition)), expected);
      });
    }

    it('fails on an undefined variable, at the given line', () => {
      const position = { file: 'play.yml', line: 4 };
      assert.throws(() => templar.condition('missing', position), { code: 'variable-undefined', position });
    });
  });

  describe('variables', () => {
    it('are not changed by a method that works in place', () => {
      const templar = templarFor('{d: {list: [1]}, method: append}');
      assert.deepEqual(render('{{ d.list.append(2) }}{{ d.list }}', templar), [1n, 2n]);
      assert.deepEqual(render('{{ d.list[method](3) }}{{ d.list }}', templar), [1n, 3n]);
      assert.deepEqual(render('{{ d.list }}', templar), [1n]);
    });

    it('are not copied when they hold no template', () => {
      const templar = templarFor('{hosts: [a, b]}');
      assert.equal(render('{{ hosts }}', templar), templar.variable('hosts'));
    });

    for (const [volatile, expected] of [
      [false, '1 1'],
      [true, '1 2'],
    ]) {
      it(`are evaluated ${volatile ? 'again if they are' : 'once unless they are'} volatile`, () => {
        let calls = 0n;
        const filters = new Map([['next', defineFilter({}, () => ++calls, { volatile })]]);
        const templar = templarFor('{a: "{{ 0 | next }}", b: "{{ a }}"}', { plugins: { filters } });
        assert.equal(render('{{ a }} {{ b }}', templar), expected);
      });
    }

    it('keep stored JSON as text, but not the same text inside a result', () => {
      const fromHost = { stored: '[1]', result: toValue({ stdout: '[1]' }) };
      const templar = templarFor('{}', { fromHost });
      assert.equal(templar.resolveTraced(trustedText('{{ [1] | to_json }}')).value, '[1]');
      assert.equal(render('{{ stored }}', templar), '[1]');
      assert.deepEqual(render('{{ result.stdout }}', templar), [1n]);
    });

    it('stay as written, when resolved leniently, if they need an undefined one', () => {
      const values = [trustedText('{{ n }}'), trustedText('{{ missing }}')];
      assert.deepEqual(templarFor('{n: 1}').resolveLeniently(values), [1n, '{{ missing }}']);
    });

    it('are decrypted when used, and still known to be encrypted', () => {
      const templar = templarFor().withVariables(toValue({ db: { password: new VaultString('', () => 'secret') } }));
      assert.equal(render('{{ db.password | upper }} {{ db.password is vault_encrypted }}', templar), 'SECRET True');
    });
  });

  describe('files', () => {
    it('shows the loop variable to a scoped block only', () => {
      assert.equal(templarFor('{l: [1, 2]}').renderFile(template('scoped.j2')), '1-2-\n');
    });

    it('takes delimiters and the newline sequence from the options', () => {
      const options = { variableStart: '<<', variableEnd: '>>', newlineSequence: '\r\n' };
      const expected = 'first\r\nsecond {{ n }}\r\nthird {{ mising }}\r\n';
      assert.equal(templarFor().renderFile(template('undefined.j2'), options), expected);
    });

    it('fills in ansible_managed', () => {
      const file = template('escapes.j2');
      const text = templarFor('{}', { ansibleManaged: 'From {file}, 100%%' }).renderFile(file);
      assert.ok(text.includes(`From ${file}, 100%\n`), text);
    });
  });

  it('has do, break and continue when the extensions are configured', () => {
    const templar = templarFor('{}', { extensions: ['jinja2.ext.do', 'jinja2.ext.loopcontrols'] });
    const body = '{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{% do l.append(i) %}';
    assert.deepEqual(render(`{% set l = [] %}{% for i in range(9) %}${body}{% endfor %}{{ l }}`, templar), [0n, 2n]);
    assert.throws(() => render('{% break %}', templar), /outside a loop/);
  });

  describe('errors', () => {
    const templar = templarFor('port: 1\nuser: {name: a}\nbroken: "{{ prot }}"\na: "{{ b }}"\nb: "{{ a }}"');
    for (const [source, message, fix] of [
      ['{{ prot }}', /'prot' is undefined/, /'port'/],
      ['{{ user.nmae }}', /'dict object' has no attribute 'nmae'/, /'name'/],
      ['{{ port | defualt(1) }}', /no filter named 'defualt'/, /'default'/],
      ['{{ port is defind }}', /no test named 'defind'/, /'defined'/],
      ['{% if port %}{% endfi %}', /unknown tag 'endfi'/, /'endif'/],
      ['{% do port %}', /unknown tag 'do'/, /jinja2_extensions/],
      ['{{ user[{{ port }}] }}', /inside an expression/, /without braces/],
      ['{{ "1" + port }}', /'str' and 'int'/, /\| int/],
    ]) {
      it(`${source} names the line and a fix`, () => {
        assert.throws(() => render(source, templar), { message, fix, position: { file: 'play.yml', line: 7 } });
      });
    }

    it('point to the variable that holds the mistake', () => {
      assert.throws(
        () => render('{{ broken }}', templar),
        (error) =>
          error instanceof UndefinedVariableError && error.position.file === 'vars.yml' && error.position.line === 3,
      );
    });

    it('list the variables of a loop', () => {
      assert.throws(() => render('{{ a }}', templar), /a -> b -> a/);
    });

    it('point into a template file', () => {
      const file = template('undefined.j2');
      assert.throws(() => templarFor('{n: 1}').renderFile(file), { position: { file, line: 3 } });
    });

    it('count the header among the lines of a file, with CRLF too', () => {
      const source = '#jinja2: trim_blocks: False\r\na\r\n{% for x in y %}\r\nb\r\n';
      const file = join(scratchFiles({ 'a.j2': source }), 'a.j2');
      assert.throws(() => templarFor().renderFile(file), { message: /no 'endfor'/, position: { file, line: 3 } });
    });
  });
});

describe('checking before a run', () => {
  it('evaluates nothing', () => {
    assert.doesNotThrow(() => checkTemplate('{{ missing | default(1 / 0) }}', environment));
  });

  for (const [source, code] of [
    ['{% if false %}{{ x | uper }}{% endif %}', 'template-plugin-unknown'],
    ["{{ x | selectattr('a', 'equalt', 1) }}", 'template-plugin-unknown'],
    ["{{ lookup('flie', 'a') }}", 'template-plugin-unknown'],
    ['{{ x | acme.tools.thing }}', 'template-plugin-missing'],
    ['{{ x | }}', 'template-invalid'],
  ]) {
    it(`finds ${code} in ${source}`, () => assert.throws(() => checkTemplate(source, environment), { code }));
  }

  it('reads a condition as an expression', () => {
    assert.throws(() => checkCondition('a = 1', environment), /got '='/);
  });
});
