import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { guardArguments } from '../support/guards.js';
import { hostPath } from '../support/host-path.js';
import { inspectExecution } from './execution.js';

export const shellModule = defineModule({
  name: 'ansible.builtin.shell',
  summary: 'Runs a command line in a shell.',
  freeForm: 'cmd',
  refusals: { expand_argument_vars: 'Unsupported parameters for (shell) module: expand_argument_vars' },
  arguments: {
    cmd: { type: 'str' },
    ...guardArguments,
    executable: { type: 'path' },
    stdin: { type: 'str' },
    stdin_add_newline: { type: 'bool', default: true },
    strip_empty_ends: { type: 'bool', default: true },
  },

  async inspect(args, context) {
    if (!args.cmd?.trim()) throw new ModuleFailure('no command given', { rc: 256 });
    const words = [hostPath(args.executable || '/bin/sh'), sh`-c`, sh`${args.cmd}`];
    return inspectExecution({ ...args, shown: args.cmd, words }, context);
  },
});
