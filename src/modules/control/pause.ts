import { setTimeout as sleep } from 'node:timers/promises';
import { defineModule, type ModuleContext } from '../../engine/module.js';
import { startClock } from '../commands/execution.js';

async function askUser(prompt: string, echo: boolean, { controller, emit, signal }: ModuleContext): Promise<string> {
  if (controller.ask) return controller.ask(`${prompt}${echo ? '' : ' (output is hidden)'}:\n`, { echo, signal });
  emit({ type: 'warning', message: 'Not waiting for response to prompt as stdin is not interactive' });
  return '';
}

async function wait(seconds: number, prompt: string | undefined, { emit, signal }: ModuleContext): Promise<string> {
  emit({ type: 'notice', message: `Pausing for ${seconds} seconds${prompt ? `\n${prompt}:` : ''}` });
  await sleep(seconds * 1000, undefined, { signal });
  return '';
}

export const pauseModule = defineModule({
  name: 'ansible.builtin.pause',
  summary: 'Waits for a time, or for an answer at the terminal.',
  runsOnce: true,
  arguments: {
    seconds: { type: 'float' },
    minutes: { type: 'float' },
    prompt: { type: 'str' },
    echo: { type: 'bool', default: true },
  },
  mutuallyExclusive: [['minutes', 'seconds']],

  async inspect({ seconds, minutes, prompt, echo }, context) {
    const duration = minutes === undefined ? seconds : Math.trunc(minutes) * 60;
    const [stopClock, started] = [startClock(), performance.now()];
    const answer = await (duration === undefined
      ? askUser(prompt ?? 'Press enter to continue, Ctrl+C to interrupt', echo, context)
      : wait(Math.max(1, Math.trunc(duration)), prompt, context));
    const { start, end: stop } = stopClock();
    const elapsed = (performance.now() - started) / 1000;
    const [amount, unit] = seconds === undefined ? [elapsed / 60, 'minutes'] : [elapsed, 'seconds'];
    const stdout = `Paused for ${amount.toFixed(2).replace(/0$/, '')} ${unit}`;
    return { result: { rc: 0, stdout, stderr: '', start, stop, delta: Math.trunc(elapsed), echo, user_input: answer } };
  },
});
