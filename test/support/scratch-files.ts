import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../src/core/errors.js';

const folders: string[] = [];
process.once('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder with these files. One that starts with `#!` is executable. */
export function scratchFiles(files: Record<string, string | Buffer>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tsprov-test-')));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.toString().startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** For assert.throws: an InputError at `file:line` whose message and fix, together, match. */
export function inputError(where: string, text: RegExp, code?: string) {
  return (error: unknown) => {
    assert.ok(error instanceof InputError, String(error));
    assert.equal(basename(error.toFinding().source ?? ''), where, error.message);
    assert.match(`${error.message} ${error.fix}`, text);
    assert.ok(error.fix);
    if (code) assert.equal(error.code, code);
    return true;
  };
}
