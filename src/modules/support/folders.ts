import { posix } from 'node:path';
import { script, sh, type Command } from '../../transport/command.js';
import { IS_LINUX } from '../../transport/shell/protocol.js';
import { initialAttributes, type FileAttributes } from './file-attributes.js';
import { operand } from './host-path.js';

/** On Linux a folder inherits its parent's set-group-ID bit, which uutils' `mkdir` can clear. */
function makeFolder(path: string): Command {
  return sh`mkdir -p ${path} || exit
if [ -g ${posix.dirname(path)} ] && [ ! -g ${path} ] && ${IS_LINUX}; then chmod g+s ${path} || exit; fi`;
}

/** Makes folders, outermost first, each with the attributes. One that another task has just made will do. */
export function makeFolders(paths: readonly string[], wanted: FileAttributes, umask: number): Command {
  return script(
    paths.flatMap((path) => [
      makeFolder(operand(path)),
      initialAttributes({ path, status: undefined, umask }, wanted, true),
    ]),
  );
}
