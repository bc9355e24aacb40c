import { Option } from 'commander';
import { findingsOf } from '../core/errors.js';
import { saveWhole } from '../operations/local-file.js';
import { status, type StatusOutcome } from '../operations/status.js';
import { formatMetrics } from '../report/cluster/metrics.js';
import { formatSummary } from '../report/cluster/summary.js';
import { formatVerdict } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';
import { someText } from './flags/values.js';

/** The collector runs as another user. */
const METRICS_MODE = 0o644;

export function main(argv: string[]): Promise<number> {
  let clusterName: string | undefined;
  const metrics = (outcome: StatusOutcome): string => formatMetrics(outcome, clusterName, new Date());
  return runClusterCommand<{ prometheus?: string | true }, StatusOutcome>(
    {
      name: 'status',
      summary: "Show etcd's members, the nodes, their versions and when certificates end.",
      example: 'tsprov status -i hosts.yaml',
      addFlags: (command) =>
        command.addOption(
          new Option('--prometheus [file]', 'print metrics, or save them for a textfile collector')
            .argParser(someText)
            .conflicts('json'),
        ),
      async run(options, { prometheus: file }) {
        const outcome = await status({
          ...options,
          onLabel(label) {
            clusterName ??= label.name;
            options.onLabel?.(label);
          },
        });
        if (typeof file !== 'string') return outcome;
        return saveWhole(file, metrics(outcome), METRICS_MODE).then(
          () => outcome,
          (error: unknown) => ({ ...outcome, ok: false, findings: [...outcome.findings, ...findingsOf(error)] }),
        );
      },
      describe: formatSummary,
      document: ({ prometheus }) => (prometheus === true ? metrics : undefined),
      conclude: ({ ok, findings }, paint) =>
        ok ? [] : [`${formatVerdict(findings, paint)} tsprov doctor also checks the hosts and the network.`],
    },
    argv,
  );
}
