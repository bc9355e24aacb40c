import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGE, troubleshootingPage } from '../../scripts/pages/troubleshooting.js';
import { CODES_BY_SUBJECT } from '../../src/cluster/checks/all-codes.js';
import { LINKS } from '../../src/cluster/checks/causes.js';
import { packageFile } from '../../src/core/package-files.js';

/** Where the source gives a finding its code: a field, a default, a type, or the first argument of a helper. */
const CODE_PLACES = /\bcode(?::| =| \?\?)[^,;}]*|\btype \w*Code =[^;]*|\b(?:Fault|artifactProblem)\(\s*'[^']*'/g;

const documented = Object.values(CODES_BY_SUBJECT).flatMap((table) => Object.keys(table));
const source = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !/(codes|causes)\.ts$/.test(file))
  .map((file) => readFileSync(join(packageFile('src'), file), 'utf8'))
  .join('\n');

describe('docs/troubleshooting.md', () => {
  it('is current', async () => {
    assert.equal(readFileSync(PAGE, 'utf8'), await troubleshootingPage(), 'run: npm run docs');
  });

  it('has every code that the source emits', () => {
    const valueOf = (constant: string) => new RegExp(`const ${constant} = ('[^']*')`).exec(source)?.[1] ?? '';
    const places = source
      .match(CODE_PLACES)!
      .map((place) => place.replace(/[!=]== '[^']*'/g, '').replace(/\b[A-Z_]{4,}\b/g, valueOf));
    const emitted = new Set(places.flatMap((place) => place.match(/(?<=')[a-z0-9]+(-[a-z0-9]+)+(?=')/g) ?? []));
    assert.ok(emitted.has('quorum-lost') && emitted.has('ssh-auth-failed'));
    assert.deepEqual(
      [...emitted].filter((code) => !documented.includes(code)),
      [],
    );
  });

  it('has each code once, and none that the source lacks', () => {
    assert.deepEqual(
      documented.filter((code, index) => documented.indexOf(code) < index),
      [],
    );
    assert.deepEqual(
      documented.filter((code) => !source.includes(`'${code}'`)),
      [],
    );
  });

  it('has every code that the causal chain names', () => {
    const linked = new Set(LINKS.flatMap((link) => [link, ...link.causes]).flatMap(({ codes }) => codes));
    assert.deepEqual(
      [...linked].filter((code) => !documented.includes(code)),
      [],
    );
  });
});
