import { apply, type ApplyOutcome } from '../operations/apply.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';
import { commaList } from './flags/values.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ tags?: string[]; limit?: string }, ApplyOutcome>(
    {
      name: 'apply',
      summary: 'Bring the hosts to the cluster that the inventory describes.',
      example: 'tsprov apply -i hosts.yaml',
      installs: true,
      addFlags: (command) =>
        command
          .option('-t, --tags <tags>', '"etcd" stops at a healthy etcd', commaList)
          .option('-l, --limit <pattern>', 'change these hosts, and only read the others'),
      run: (options, { tags, limit }) => apply({ ...options, limit, tags }),
      conclude: (outcome, paint, elapsedMs) => [
        formatEnding(outcome, paint, elapsedMs),
        ...(outcome.kubeconfig ? [`kubeconfig: ${outcome.kubeconfig}`] : []),
      ],
    },
    argv,
  );
}
