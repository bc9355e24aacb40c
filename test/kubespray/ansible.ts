import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFiles } from '../support/scratch-files.js';

export function required(name: string, meaning: string): string {
  const value = process.env[name];
  assert.ok(value, `Set ${name} to ${meaning}.`);
  return value;
}

export const ansibleFolder = () => required('TSPROV_ANSIBLE', 'the folder that holds ansible-playbook');
export const collectionsPath = () => required('ANSIBLE_COLLECTIONS_PATH', "the collections of the 'ansible' package");

let exported: string | undefined;

/** The files of kubespray v2.30.0. */
export function kubesprayFolder(): string {
  if (exported === undefined) {
    const clone = required('TSPROV_KUBESPRAY', 'a clone of kubespray');
    const input = execFileSync('git', ['-C', clone, 'archive', 'v2.30.0'], { maxBuffer: Infinity });
    execFileSync('tar', ['-x', '-C', (exported = scratchFiles({}))], { input });
  }
  return exported;
}

/** The variables in its guide to hardening, as YAML. */
export function hardeningGuide(): string {
  const page = readFileSync(join(kubesprayFolder(), 'docs/operations/hardening.md'), 'utf8');
  return /```yaml\n([^]*?)```/.exec(page)![1]!;
}
