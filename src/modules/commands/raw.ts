import { defineModule } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { judgeExit } from './execution.js';

export const rawModule = defineModule({
  name: 'ansible.builtin.raw',
  summary: 'Runs a command line and returns its output as it is.',
  freeForm: 'cmd',
  arguments: { cmd: { type: 'str', required: true }, executable: { type: 'str' } },

  async inspect({ cmd, executable }, { checkMode }) {
    if (checkMode) return { result: { skipped: true } };
    return {
      async apply(host) {
        const shell = executable ? sh`${executable}` : sh`"\${SHELL:-/bin/sh}"`;
        const { exitCode, stdout, stderr } = await host.run(sh`exec ${shell} -c ${cmd}`);
        return judgeExit(exitCode, { stdout, stderr });
      },
    };
  },
});
