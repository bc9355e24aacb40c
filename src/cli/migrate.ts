import { migrate, type MigrateOutcome } from '../operations/migrate.js';
import { formatMigration } from '../report/cluster/migration.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ readonly all?: boolean }, MigrateOutcome>(
    {
      name: 'migrate',
      summary: 'Show what becomes of each variable of a kubespray inventory. Nothing is changed.',
      example: 'tsprov migrate -i inventory/mycluster/hosts.yaml',
      addFlags: (command) => command.option('--all', 'list the variables that need no action too'),
      run: migrate,
      describe: (outcome, paint, _, { all = false }) => formatMigration(outcome, paint, all),
      describesFindings: true,
      conclude: () => [],
    },
    argv,
  );
}
