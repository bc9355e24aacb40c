import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';

export const ping = defineModule({
  name: 'ansible.builtin.ping',
  summary: 'Checks that the login and its shell work.',
  arguments: { data: { type: 'str', default: 'pong' } },
  async inspect({ data }, { host }) {
    await host.read(sh`:`);
    if (data === 'crash')
      throw new ModuleFailure('boom', { module_stdout: '', module_stderr: 'Exception: boom\n', rc: 1 });
    return { result: { ping: data } };
  },
});
