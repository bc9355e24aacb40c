import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../src/core/errors.js';
import { asJson, RECORDED } from './templar.js';

// Each .txt file holds expressions, and what ansible-core 2.17.6 made of them with TZ=UTC.

describe('filters, tests and lookups give what Ansible gives', () => {
  const zone = process.env.TZ;
  before(() => (process.env.TZ = 'UTC'));
  after(() => (zone === undefined ? delete process.env.TZ : (process.env.TZ = zone)));

  for (const file of readdirSync(RECORDED).filter((name) => name.endsWith('.txt'))) {
    describe(file, () => {
      for (const [, expression, expected] of readFileSync(join(RECORDED, file), 'utf8').matchAll(/^(.+)\n=> (.+)$/gm)) {
        it(expression.slice(0, 110), () => {
          if (expected === 'error') assert.throws(() => asJson(expression), InputError);
          else assert.equal(asJson(expression), expected);
        });
      }
    });
  }
});
