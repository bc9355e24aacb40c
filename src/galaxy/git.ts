import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { InputError, messageOf } from '../core/errors.js';
import type { Session } from './session.js';

/** At a terminal git may ask for a password, and two questions at once cannot be answered. */
const clones = new PQueue({ concurrency: process.stdin.isTTY ? 1 : 4 });

export async function git(words: readonly string[], { signal }: Session, cwd?: string): Promise<void> {
  try {
    await promisify(execFile)('git', words, { cwd, signal });
  } catch (error) {
    signal.throwIfAborted();
    const { code, stderr } = error as NodeJS.ErrnoException & { stderr?: string };
    if (code === 'ENOENT') throw new InputError('git is not installed', { fix: 'Install git on this machine.' });
    const fix =
      'Check the address of the repository, your access to it, and that the version is a branch, tag or commit.';
    throw new InputError(`git ${words[0]} failed: ${stderr?.trim() || messageOf(error)}`, { fix });
  }
}

/** Makes a checkout of a branch, tag or commit in a new folder. */
export async function checkOut(
  repository: string,
  version: string | undefined,
  folder: string,
  session: Session,
): Promise<void> {
  if (version?.startsWith('-')) {
    throw new InputError(`${version} is no branch, tag or commit`, { fix: 'Correct the version.' });
  }
  const options = [...(session.ignoresCerts ? ['--config', 'http.sslVerify=false'] : []), '--quiet'];
  const clone = (...more: string[]): Promise<void> =>
    clones.add(() => git(['clone', ...options, ...more, '--', repository, folder], session));
  if (version === undefined || version === 'HEAD') return clone('--depth=1');
  await clone('--no-checkout');
  await git(['checkout', '--quiet', version, '--'], session, folder);
}
