import { spawnSync } from 'node:child_process';

/** The user's own installation, which runs their plugins and lends its support code to their modules. */
export interface AnsibleCore {
  readonly version: string;
  /** The Python package `ansible`. */
  readonly folder: string;
  /** The interpreter that it runs on. */
  readonly python: string;
}

export interface MissingCore {
  /** Completes "ansible-core is needed, but ...". */
  readonly problem: string;
}

const PATIENCE_MS = 60_000;

/** By the PATH that led to it. Asking takes a third of a second. */
const installations = new Map<string | undefined, AnsibleCore>();

export function findAnsibleCore(): AnsibleCore | MissingCore {
  const core = installations.get(process.env.PATH) ?? askAnsible();
  if ('folder' in core) installations.set(process.env.PATH, core);
  return core;
}

/** Asks the `ansible` on PATH where it lives: only it knows, behind the shims of pipx, pyenv and the like. */
function askAnsible(): AnsibleCore | MissingCore {
  const { error, stdout, stderr } = spawnSync('ansible', ['--version'], { encoding: 'utf8', timeout: PATIENCE_MS });
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT') return { problem: 'no `ansible` is on PATH' };
  if (error) return { problem: `\`ansible --version\` failed: ${error.message}` };
  const version = /^ansible \[core (\S+)\]/m.exec(stdout)?.[1];
  const folder = /^ *ansible python module location = (.+)/m.exec(stdout)?.[1];
  const python = /^ *python version = .*\((\/.+)\)$/m.exec(stdout)?.[1] ?? 'python3';
  if (version !== undefined && folder !== undefined) return { version, folder, python };
  return { problem: `\`ansible --version\` says: ${(stdout.trim() || stderr.trim()).split('\n')[0]}` };
}
