import { script, sh, type Command } from '../../transport/command.js';
import { initialAttributes, type FileAttributes } from './file-attributes.js';
import { operand } from './host-path.js';

/** Makes folders, outermost first, each with the attributes. One that another task has just made will do. */
export function makeFolders(paths: readonly string[], wanted: FileAttributes, umask: number): Command {
  return script(
    paths.flatMap((path) => [
      sh`mkdir -p ${operand(path)} || exit`,
      initialAttributes({ path, status: undefined, umask }, wanted, true),
    ]),
  );
}
