import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { unpackDebian } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { findProgram } from '../../src/lab/programs.js';

export async function promtool(words: string[], input?: string) {
  const architecture = process.arch === 'arm64' ? 'arm64' : 'amd64';
  const build = (dir: string) => unpackDebian(dir, 'bookworm', ['prometheus'], { architecture });
  const program =
    findProgram('promtool') ?? join(await buildOnce('promtool', [architecture], {}, build), 'usr/bin/promtool');
  const { status, stdout, stderr } = spawnSync(program, words, { input, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

/** Prometheus' own parser and linter find nothing to say. */
export async function checkMetrics(text: string): Promise<void> {
  assert.deepEqual(await promtool(['check', 'metrics'], text), { status: 0, output: '' });
}
