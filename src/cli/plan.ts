import { planWithEntries, type PlanOutcome } from '../operations/plan.js';
import type { PlanEntry } from '../operations/plan/change-log.js';
import { formatPlan } from '../report/cluster/plan.js';
import { count } from '../report/style.js';
import { EXIT, runClusterCommand } from './common/cluster-command.js';
import { commaList } from './flags/values.js';

const EXIT_DRIFT = 3;

export function main(argv: string[]): Promise<number> {
  let entries: readonly PlanEntry[] = [];
  return runClusterCommand<{ tags?: string[]; limit?: string; exitCode?: boolean }, PlanOutcome>(
    {
      name: 'plan',
      summary: 'Show what apply would change, and why. Nothing is written to the hosts.',
      example: 'tsprov plan -i hosts.yaml --exit-code',
      installs: true,
      addFlags: (command) =>
        command
          .option('-t, --tags <tags>', '"etcd" plans etcd alone', commaList)
          .option('-l, --limit <pattern>', 'plan for these hosts alone')
          .option('--exit-code', `exit with ${EXIT_DRIFT} if apply would change something`),
      async run(options, { tags, limit }) {
        const planned = await planWithEntries({ ...options, limit, tags });
        entries = planned.entries;
        return planned.outcome;
      },
      describe: (_, paint) => formatPlan(entries, paint),
      planned: ({ changes }) => changes,
      conclude({ ok, changed }, paint) {
        if (!ok) return [`${paint('red', 'The plan is incomplete')}; nothing was changed.`];
        if (changed === 0) return [`${paint('green', 'No changes')}: the hosts are as the inventory describes.`];
        return [`apply would make ${count(changed, 'change')}.`];
      },
      exitCode: ({ changed }, { exitCode }) => (exitCode && changed > 0 ? EXIT_DRIFT : EXIT.ok),
    },
    argv,
  );
}
