import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCE = fileURLToPath(new URL('../../../src', import.meta.url));
const READER = 'cluster/takeover/';
const LIMIT = 12;
const QUESTION = /\b(adoption|isAdopted|isOriginal)\b/;
const IMPORTS = /^import [^;]*;$/gm;

describe('whether a cluster was adopted', () => {
  it(`is asked in at most ${LIMIT} files outside the takeover's reader`, () => {
    const asking = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.ts') && !path.startsWith(READER))
      .filter((path) => QUESTION.test(readFileSync(join(SOURCE, path), 'utf8').replace(IMPORTS, '')));
    assert.ok(asking.includes('cluster/spec/spec.ts'), 'The pattern no longer finds the question.');
    assert.ok(asking.length <= LIMIT, `Read a component's form or host.kept instead. These ask:\n${asking.join('\n')}`);
  });
});
