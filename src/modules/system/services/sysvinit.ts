import { defineModule } from '../../../engine/module.js';
import { byRunning } from '../../support/combine.js';
import { planInitScript } from './init-script.js';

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
    const status = { enabled: { changed: boot !== undefined }, [args.state ?? 'null']: { changed: Boolean(control) } };
    return { result: { name: args.name, status }, ...byRunning(boot, control) };
  },
});
