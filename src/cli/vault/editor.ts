import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { splitShellWords } from '../../values/shell-words.js';
import { shredding } from '../../values/vault/files.js';

/** Lets the user change text in their editor. The plain copy lives in a private folder, and only meanwhile. */
export function editInEditor(command: string, path: string, content: Buffer): Buffer {
  const [editor = 'vi', ...args] = splitShellWords(command);
  const folder = mkdtempSync(join(tmpdir(), 'tsprov-vault-'));
  const copy = join(folder, basename(path));
  // These reach the editor too. If they ended this process, the plain copy would stay behind.
  const signals = ['SIGINT', 'SIGHUP', 'SIGTERM'];
  const ignore = (): void => undefined;
  for (const signal of signals) process.on(signal, ignore);
  try {
    writeFileSync(copy, content, { mode: 0o600 });
    const { error, signal } = spawnSync(editor, [...args, copy], { stdio: 'inherit' });
    if (!error && !signal) return readFileSync(copy);
    throw new InputError(
      `The editor ${editor} ${error ? 'could not be started' : 'was stopped'}; ${path} is unchanged`,
      {
        fix: 'Name a working editor in the EDITOR variable.',
      },
    );
  } finally {
    shredding(copy, () => rmSync(folder, { recursive: true, force: true }));
    for (const signal of signals) process.off(signal, ignore);
  }
}
