import { sh, type Command } from '../../transport/command.js';
import { fromFiles, type Question } from '../../transport/question.js';

export interface FileStatus {
  readonly path: string;
  /** The permission bits. */
  readonly mode: number;
  readonly isRoots: boolean;
  /** `user:group` */
  readonly owner: string;
  readonly size: number;
  readonly modifiedSeconds: number;
}

/** Describes those of the paths that exist, in their order and through links. `paths` may hold the shell's patterns. */
export function statusOf(subject: string, paths: Command): Question {
  return fromFiles(subject, sh`stat -L -c '%a %u:%g %s %Y %U:%G %n' -- ${paths}`);
}

export function parseStat(output: string): FileStatus[] {
  const rows = output.matchAll(/^([0-7]+) (\d+:\d+) (\d+) (-?\d+) (.+?) (\/.*)$/gm);
  return Array.from(rows, ([, mode, ids, size, modified, owner, path]) => ({
    path: path!,
    mode: Number.parseInt(mode!, 8),
    isRoots: ids === '0:0',
    owner: owner!,
    size: Number(size),
    modifiedSeconds: Number(modified),
  }));
}
