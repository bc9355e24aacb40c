import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { probe } from '../../support/system-tools.js';
import { planInitScript } from './init-script.js';
import { inspectUnit, systemdArguments, unitQuestions } from './systemd-unit.js';

const INIT_SCRIPT_OPTIONS = ['arguments', 'pattern', 'runlevel', 'sleep'] as const;

export const serviceModule = defineModule({
  name: 'ansible.builtin.service',
  summary: 'Starts, stops and enables a service with systemd, or else with its init script.',
  arguments: {
    ...systemdArguments,
    arguments: { type: 'str', aliases: ['args'] },
    pattern: { type: 'str' },
    runlevel: { type: 'str' },
    sleep: { type: 'int' },
    use: { type: 'str', default: 'auto', choices: ['auto', 'systemd', 'systemd_service', 'sysvinit', 'service'] },
  },
  requiredOneOf: [['state', 'enabled', 'masked', 'daemon_reload', 'daemon_reexec']],
  async inspect(args, context) {
    const { name } = args;
    if (name === undefined) return inspectUnit(args, context);
    const answers = await probe(context.host, {
      systemd: sh`[ -d /run/systemd/system ]`,
      openrc: sh`[ -d /run/openrc ]`,
      ...unitQuestions(args, name),
    });
    if (args.use.startsWith('systemd') || (args.use !== 'sysvinit' && answers.systemd.exitCode === 0)) {
      for (const option of INIT_SCRIPT_OPTIONS.filter((option) => args[option] !== undefined)) {
        context.emit({ type: 'warning', message: `Ignoring "${option}" as it is not used in "systemd"` });
      }
      return inspectUnit(args, context, answers);
    }
    if (answers.openrc.exitCode === 0) throw new ModuleFailure('OpenRC is not supported: run rc-service with command');
    if (args.masked !== undefined || args.daemon_reload || args.daemon_reexec || args.scope !== 'system') {
      throw new ModuleFailure('masked, scope, daemon_reload and daemon_reexec need systemd, which is not running');
    }
    const { boot, control } = await planInitScript({ ...args, name }, context);
    const result = {
      name,
      enabled: args.enabled,
      state: args.state && (args.state === 'stopped' ? 'stopped' : 'started'),
    };
    return { result, ...byRunning(boot, control) };
  },
});
