import { Option } from 'commander';
import { roll, type RollOptions, type RollOutcome } from '../operations/roll.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<Pick<RollOptions, 'playbook' | 'updatePackages' | 'reboot' | 'limit'>, RollOutcome>(
    {
      name: 'roll',
      summary: 'Take the hosts out of service in turn, to update, change or reboot them.',
      example: 'tsprov roll --update-packages --reboot=if-needed -i hosts.yaml',
      addFlags: (command) =>
        command
          .option('--update-packages', "update the system's packages with apt or dnf")
          .option('--playbook <file>', 'run this playbook on each host in its turn')
          .addOption(new Option('--reboot [when]', 'reboot each host, or those that want it').choices(['if-needed']))
          .option('-l, --limit <pattern>', 'take only these hosts, and only read the others'),
      run: (options, { playbook, updatePackages, reboot, limit }) =>
        roll({ ...options, playbook, updatePackages, reboot, limit }),
      conclude: (...ending) => [formatEnding(...ending)],
    },
    argv,
  );
}
