import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { sh } from '../../../src/transport/command.js';
import { replayRecordedCases } from '../../modules/recorded/replay.js';
import { useLocalHost } from '../../modules/support/run-module.js';

/** A case's folder is the controller's and the host's at once, so it goes to the same path there, and comes back. */
export function recordedCaseTests(hostWith) {
  const local = useLocalHost();
  let sent: string;

  async function onHost(command, options?) {
    const { exitCode, stderr, stdoutBytes } = await hostWith().run(command, options);
    if (exitCode !== 0) throw new Error(stderr);
    return stdoutBytes;
  }

  async function run(module, args, options = {}) {
    const { folder } = local;
    if (sent !== folder) {
      const stdin = execFileSync('tar', ['-C', folder, '--format=posix', '-cf', '-', '.']);
      await onHost(sh`mkdir -p ${folder} && tar -C ${folder} --no-same-owner -xpf -`, { stdin });
      sent = folder;
    }
    const result = await local.run(module, args, { ...options, through: hostWith() });
    // What `fetch` writes is on the controller already.
    if (module === 'fetch') return result;
    const input = await onHost(sh`tar -C ${folder} --format=posix -cf - .`);
    rmSync(folder, { recursive: true });
    mkdirSync(folder);
    execFileSync('tar', ['-C', folder, '--no-same-owner', '-xpf', '-'], { input });
    return result;
  }

  replayRecordedCases({
    get folder() {
      return local.folder;
    },
    run,
  });
}
