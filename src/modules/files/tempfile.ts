import { randomBytes } from 'node:crypto';
import { defineModule } from '../../engine/module.js';
import { Command, sh } from '../../transport/command.js';
import { describeFile, parseStatus, SET_STATUS_FORMAT } from '../support/file-status.js';
import { hostPath } from '../support/host-path.js';
import { mustSucceed } from '../support/must-succeed.js';

export const tempfileModule = defineModule({
  name: 'ansible.builtin.tempfile',
  summary: 'Makes a private temporary file or folder.',
  arguments: {
    state: { type: 'str', default: 'file', choices: ['directory', 'file'] },
    path: { type: 'path' },
    prefix: { type: 'str', default: 'ansible.' },
    suffix: { type: 'str', default: '' },
  },

  async inspect({ state, path, prefix, suffix }, { checkMode }) {
    if (checkMode) return { result: { skipped: true, msg: 'remote module (tempfile) does not support check mode' } };
    const name = prefix + randomBytes(4).toString('hex') + suffix;
    const command = sh`${new Command(SET_STATUS_FORMAT)}
cd -- ${path ? hostPath(path) : sh`"\${TMPDIR:-/tmp}"`} || exit; file=\${PWD%/}/${name}
umask 077; set -C; ${state === 'file' ? sh`true >"$file"` : sh`mkdir "$file"`} || exit
stat -c "$format" "$file" && printf %s "$file"`;
    return {
      async apply(host) {
        const [status = '', ...made] = mustSucceed(await host.run(command), `make a temporary ${state}`).stdout.split(
          '\n',
        );
        return { path: made.join('\n'), ...describeFile(parseStatus(status)) };
      },
    };
  },
});
