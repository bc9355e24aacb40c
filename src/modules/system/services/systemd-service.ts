import { defineModule } from '../../../engine/module.js';
import { inspectUnit, systemdArguments } from './systemd-unit.js';

export const systemdServiceModule = defineModule({
  name: 'ansible.builtin.systemd_service',
  summary: 'Starts, stops, enables and masks systemd units.',
  arguments: systemdArguments,
  requiredOneOf: [['state', 'enabled', 'masked', 'daemon_reload', 'daemon_reexec']],
  inspect: (args, context) => inspectUnit(args, context),
});
