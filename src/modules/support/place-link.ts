import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { sh, type Command } from '../../transport/command.js';
import { operand } from './host-path.js';

/**
 * Makes a link beside `path` and renames it, or exits. uutils' `ln -f` leaves a moment with no link, and that of
 * 0.12 fails beneath a linked folder.
 */
export function placeLink(kind: 'symbolic' | 'hard', target: string, path: string): Command {
  const staged = `${posix.dirname(operand(path))}/.tsprov-${randomUUID().slice(0, 13)}`;
  return sh`ln ${kind === 'symbolic' ? ['-s', '--', target] : operand(target)} ${staged} || exit
mv -fT ${staged} ${operand(path)} || { rm -f ${staged}; exit 1; }`;
}
