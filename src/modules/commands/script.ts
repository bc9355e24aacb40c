import { posix } from 'node:path';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { quote, script, sh } from '../../transport/command.js';
import { splitShellWords } from '../../values/shell-words.js';
import { controllerContent, findControllerFile } from '../support/controller-file.js';
import { blockingGuard, guardArguments } from '../support/guards.js';
import { hostPath } from '../support/host-path.js';
import { receiveFile, scratchFolder, stdinOf } from '../support/scratch.js';
import { judgeExit } from './execution.js';

const FIRST_WORD = /^\s*(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/;

export const scriptModule = defineModule({
  name: 'ansible.builtin.script',
  summary: 'Sends a script to the host and runs it there.',
  freeForm: 'cmd',
  arguments: {
    cmd: { type: 'str' },
    ...guardArguments,
    executable: { type: 'str' },
    decrypt: { type: 'bool', default: true },
  },
  requiredOneOf: [['cmd']],

  async inspect(args, { host, templar, checkMode }) {
    const { cmd = '', chdir, creates, removes, executable } = args;
    const guard = await blockingGuard(host, { creates, removes });
    if (guard) {
      const option = guard.finding === 'exists' ? 'creates' : 'removes';
      return { result: { skipped: true, msg: `${guard.path} ${guard.finding}, matching ${option} option` } };
    }
    if (chdir && !chdir.startsWith('/'))
      throw new ModuleFailure(`chdir ${chdir} must be an absolute path for a Unix-aware remote node`);
    const [firstWord] = FIRST_WORD.exec(cmd) ?? [];
    if (!firstWord) throw new ModuleFailure('no script given');
    const path = findControllerFile(templar.files, 'files', splitShellWords(firstWord)[0]!);
    if (checkMode && !creates && !removes)
      return { result: { skipped: true, msg: 'Check mode is not supported for this task.' } };

    const content = await controllerContent(templar.files, path, args.decrypt);
    // As in Ansible, what follows the script's name is for the shell to read.
    const line = `${executable ?? ''} "$0"/${quote(posix.basename(path))}${cmd.slice(firstWord.length)}`;
    const file = sh`"$scratch"/${posix.basename(path)}`;
    const command = script([
      scratchFolder({ preferHome: true, program: executable ? undefined : posix.basename(path) }),
      receiveFile(file, content),
      executable ? sh`chmod 700 ${file} || exit` : undefined,
      chdir ? sh`cd ${hostPath(chdir)} || exit` : undefined,
      sh`/bin/sh -c ${line} "$scratch" </dev/null`,
    ]);
    return {
      async apply(target) {
        const { exitCode, stdout, stderr } = await target.run(command, { stdin: stdinOf(content) });
        return judgeExit(exitCode, { stdout, stderr });
      },
    };
  },
});
