import { defineModule } from '../../../engine/module.js';
import type { Command } from '../../../transport/command.js';
import type { ToolOutput } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { runSteps } from '../../support/system-tools.js';
import { planInitScript } from './init-script.js';

function describeStep(step: Command | undefined, output: ToolOutput | undefined): PlainRecord {
  return {
    changed: step !== undefined,
    rc: output?.exitCode ?? null,
    stdout: output?.stdout ?? null,
    stderr: output?.stderr ?? null,
  };
}

export const sysvinitModule = defineModule({
  name: 'ansible.builtin.sysvinit',
  summary: 'Starts, stops and enables a service through its init script, always detached from the session.',
  arguments: {
    name: { type: 'str', required: true, aliases: ['service'] },
    state: { type: 'str', choices: ['started', 'stopped', 'restarted', 'reloaded'] },
    enabled: { type: 'bool' },
    arguments: { type: 'str', aliases: ['args'] },
    daemonize: { type: 'bool', default: false },
    pattern: { type: 'str' },
    runlevels: { type: 'str[]' },
    sleep: { type: 'int', default: 1 },
  },
  requiredOneOf: [['state', 'enabled']],
  async inspect(args, context) {
    const { boot, control } = await planInitScript(args, context);
    const report = (booted?: ToolOutput, controlled?: ToolOutput): PlainRecord => ({
      name: args.name,
      status: { enabled: describeStep(boot, booted), [args.state ?? 'null']: describeStep(control, controlled) },
    });
    if (!boot && !control) return { result: report() };
    return {
      result: report(),
      apply: async (host) =>
        report(boot && (await runSteps(host, [boot])), control && (await runSteps(host, [control]))),
    };
  },
});
