import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TemplateError } from '../../src/template/errors.js';
import { pyRepr } from '../../src/values/text.js';
import { fixtures, render, templarFor } from './support.js';

// Each case is a template and Python's repr() of what ansible-core 2.17.6 made of it, or null where it failed.
const recorded = JSON.parse(readFileSync(join(fixtures, 'recorded.json'), 'utf8'));
const templar = templarFor(readFileSync(join(fixtures, 'variables.yml'), 'utf8'));

for (const [subject, cases] of Object.entries(recorded)) {
  describe(`Jinja as Ansible evaluates it: ${subject}`, () => {
    for (const [template, expected] of cases) {
      it(JSON.stringify(template), () => {
        if (expected === null) assert.throws(() => render(template, templar), TemplateError);
        else assert.equal(pyRepr(render(template, templar)), expected);
      });
    }
  });
}
