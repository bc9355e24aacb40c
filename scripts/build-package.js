// Adds to dist/ what only the package needs: the declarations of the public API, and the JSON Schema.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const node = (...words) => execFileSync(process.execPath, words, { stdio: ['ignore', 'pipe', 'inherit'] });

writeFileSync('dist/schema.json', node('dist/cli.js', 'schema'));

const all = mkdtempSync(join(tmpdir(), 'tsprov-types-'));
try {
  const only = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
  node('node_modules/typescript/bin/tsc', ...only, '--rootDir', 'src', '--outDir', all);
  // Only what index.d.ts reaches is public.
  const reached = new Set(['index.d.ts']);
  for (const file of reached) {
    cpSync(join(all, file), join('dist/types', file));
    const imports = readFileSync(join(all, file), 'utf8').matchAll(/['"](\.[^'"]*)\.js['"]/g);
    for (const [, path] of imports) reached.add(join(dirname(file), `${path}.d.ts`));
  }
} finally {
  rmSync(all, { recursive: true });
}
