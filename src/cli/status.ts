import { status, type StatusOutcome } from '../operations/status.js';
import { formatSummary } from '../report/cluster/summary.js';
import { formatVerdict } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<object, StatusOutcome>(
    {
      name: 'status',
      summary: "Show etcd's members, the nodes, their versions and when certificates end.",
      example: 'tsprov status -i hosts.yaml',
      run: status,
      describe: formatSummary,
      conclude: ({ ok, findings }, paint) =>
        ok ? [] : [`${formatVerdict(findings, paint)} tsprov doctor also checks the hosts and the network.`],
    },
    argv,
  );
}
