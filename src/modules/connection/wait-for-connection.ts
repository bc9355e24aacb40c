import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { pause, poll, readIfUp, Stopwatch } from './polling.js';

export const waitForConnection = defineModule({
  name: 'ansible.builtin.wait_for_connection',
  summary: 'Waits until the host can be logged in to.',
  arguments: {
    connect_timeout: { type: 'int', default: 5 },
    delay: { type: 'int', default: 0 },
    sleep: { type: 'int', default: 1 },
    timeout: { type: 'int', default: 600 },
  },
  async inspect(args, context) {
    if (context.checkMode) return { result: { skipped: true } };
    const watch = new Stopwatch();
    await pause(args.delay, context.signal);
    const problem = await poll(context, { timeout: args.timeout, interval: args.sleep }, async () => {
      const answer = await readIfUp(context, sh`:`, Math.max(args.connect_timeout, 1));
      return typeof answer === 'string' ? answer : undefined;
    });
    const result = { elapsed: watch.elapsed };
    if (problem !== undefined) throw new ModuleFailure(`timed out waiting for ping module test: ${problem}`, result);
    return { result };
  },
});
