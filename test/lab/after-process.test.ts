import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { eventually } from '../support/cluster.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('afterThisProcess', () => {
  for (const [how, last] of Object.entries({ ends: '', 'is killed': "process.kill(process.pid, 'SIGKILL')" })) {
    it(`runs what was not called off when the process ${how}`, async () => {
      const folder = scratchFiles({});
      const touch = (name: string) => `afterThisProcess(sh\`touch \${${JSON.stringify(join(folder, name))}}\`)`;
      const program = `import { afterThisProcess } from './src/lab/test-cluster/after-process.js';
        import { sh } from './src/transport/command.js';
        ${touch('called-off')}(); ${touch('ran')}; ${last}`;
      const flags = ['--import', 'tsx', '--input-type=module', '-e', program];
      await once(spawn(process.execPath, flags, { cwd: packageFile('.'), stdio: 'inherit' }), 'exit');
      await eventually(async () => assert.ok(existsSync(join(folder, 'ran')), 'it has not run'), 20);
      assert.ok(!existsSync(join(folder, 'called-off')));
    });
  }
});
