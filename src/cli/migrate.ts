import { migrate } from '../operations/migrate.js';
import { countByStatus, formatSortedVariables } from '../report/cluster/migration.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand(
    {
      name: 'migrate',
      summary: 'Show what becomes of each variable of a kubespray inventory. Nothing is changed.',
      example: 'tsprov migrate -i inventory/mycluster/hosts.yaml',
      run: migrate,
      describe: ({ variables }, paint) => formatSortedVariables(variables, paint),
      conclude: ({ ok, variables }, paint) => [
        ...(variables.length > 0 ? [`${countByStatus(variables)}.`] : []),
        ok ? paint('green', 'tsprov can use this inventory.') : paint('red', 'apply would refuse this inventory.'),
      ],
    },
    argv,
  );
}
