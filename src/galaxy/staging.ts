import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';

export const STAGING_PREFIX = '.tsprov-staging-';

export interface Staged {
  readonly folder: string;
  readonly destination: string;
}

/** A folder inside the destination, so that finished work goes into place by renames, and unfinished work never does. */
export class Staging {
  private count = 0;

  private constructor(private readonly folder: string) {}

  static async within<T>(parent: string, work: (staging: Staging) => Promise<T>): Promise<T> {
    let folder: string;
    try {
      mkdirSync(parent, { recursive: true });
      folder = mkdtempSync(join(parent, STAGING_PREFIX));
    } catch (error) {
      const fix = 'Name a folder that you may write to with -p.';
      throw new InputError(`Cannot install to ${parent}: ${messageOf(error)}`, { fix });
    }
    const remove = (): void => rmSync(folder, { recursive: true, force: true });
    // Also for an interrupt, and for a download that was started on a guess and has ended late.
    process.once('exit', remove);
    try {
      return await work(new Staging(folder));
    } finally {
      remove();
    }
  }

  newPath(): string {
    return join(this.folder, String(++this.count));
  }

  /** Replaces each destination. Of a link, only the link goes. */
  place(all: readonly Staged[]): void {
    const found = all.map(({ destination }) => lstatSync(destination, { throwIfNoEntry: false }));
    for (const [index, { destination }] of all.entries()) {
      if (!found[index]?.isDirectory() || !existsSync(join(destination, '.git'))) continue;
      const fix = 'Update it with git, or move it away.';
      throw new InputError(`${destination} is a git checkout, and is not replaced`, { fix });
    }
    for (const [index, { folder, destination }] of all.entries()) {
      mkdirSync(dirname(destination), { recursive: true });
      if (found[index]) renameSync(destination, this.newPath());
      renameSync(folder, destination);
    }
  }
}
