import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { splitShellWords } from '../../values/shell-words.js';
import { guardArguments } from '../support/guards.js';
import { hostPath } from '../support/host-path.js';
import { inspectExecution } from './execution.js';

export const commandModule = defineModule({
  name: 'ansible.builtin.command',
  summary: 'Runs a program without a shell.',
  freeForm: 'cmd',
  arguments: {
    cmd: { type: 'str' },
    argv: { type: 'str[]' },
    ...guardArguments,
    executable: { type: 'str' },
    expand_argument_vars: { type: 'bool', default: true },
    stdin: { type: 'str' },
    stdin_add_newline: { type: 'bool', default: true },
    strip_empty_ends: { type: 'bool', default: true },
  },

  async inspect(args, context) {
    if (args.cmd && args.argv?.length)
      throw new ModuleFailure('only command or argv can be given, not both', { rc: 256 });
    const argv = args.cmd ? splitShellWords(args.cmd) : (args.argv ?? []);
    if (argv.length === 0) throw new ModuleFailure('no command given', { rc: 256 });
    if (args.executable) {
      context.emit({
        type: 'warning',
        message: "'executable' is no longer supported by command, and has no effect: use shell",
      });
    }
    const words = argv.map((word) => (args.expand_argument_vars ? hostPath(word) : sh`${word}`));
    return inspectExecution({ ...args, shown: argv, words }, context);
  },
});
