// Runs a command of the manual as its reader would.
import assert from 'node:assert/strict';
import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packageFile } from '../../src/core/package-files.js';
import { sh } from '../../src/transport/command.js';
import { scratchFiles } from '../support/scratch-files.js';

const programs = scratchFiles({
  tsprov: `#!/bin/sh\n${sh`exec ${process.execPath} ${packageFile('dist/cli.js')} "$@"`.text}`,
});

/** Gives all that the line has printed, and fails unless it exits with 0. */
export async function mustRun(line: string, options: SpawnOptions, shell = 'bash'): Promise<string> {
  const child = spawn(shell, ['-o', 'pipefail', '-c', line], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [exitCode]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  assert.equal(exitCode, 0, `${line}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** The built `tsprov` comes first on its PATH, and then `folders`. */
export function readersEnvironment(variables: NodeJS.ProcessEnv = {}, ...folders: string[]): NodeJS.ProcessEnv {
  return { ...process.env, PATH: [programs, ...folders, process.env.PATH].join(delimiter), ...variables };
}

/** The reader has the playbooks that a command names. */
export function providePlaybooks(line: string, cwd: string): void {
  if (!/^tsprov (playbook|graph) /.test(line)) return;
  for (const file of line.match(/(?<=\s)[\w/.-]+\.ya?ml\b/g)?.map((name) => join(cwd, name)) ?? []) {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) writeFileSync(file, '- hosts: all\n  tasks:\n    - ping:\n');
  }
}
