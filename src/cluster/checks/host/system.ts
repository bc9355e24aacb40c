import { finding } from '../../../core/findings.js';
import { missingCommands } from '../../hosts/needs.js';
import { architectureOf } from '../../supplies.js';
import { eachHost } from '../live.js';
import { isForeign } from '../../hosts/survey.js';

export const systemCheck = eachHost('system', (host, { withKubernetes, purpose }) => {
  const { name, survey } = host;
  if (purpose === 'diagnosis' && isForeign(host)) return [];
  const uninstallable = withKubernetes && host.isNode && !survey.packageManager ? missingCommands(host) : [];
  const lacking = [
    ...(survey.hasSystemd ? [] : ['a running systemd']),
    ...(architectureOf(survey.machine) ? [] : [`an amd64 or arm64 processor (it is ${survey.machine})`]),
    ...['bash', 'ip'].filter((command) => !survey.commands.has(command)),
    ...uninstallable,
  ];
  if (lacking.length === 0) return [];
  const message = `${name} lacks ${lacking.join(', ')}`;
  const fix = 'Install what is missing, or use another host.';
  return [finding({ code: 'host-unsupported', hosts: [name], message, fix, source: host.source() })];
});
