import { Option } from 'commander';
import { planWithEntries, type Plan, type PlanOutcome } from '../operations/plan.js';
import { planMarkdown } from '../report/cluster/plan-markdown.js';
import { formatPlan, planVerdict } from '../report/cluster/plan.js';
import { EXIT, runClusterCommand } from './common/cluster-command.js';
import { commaList } from './flags/values.js';

const EXIT_DRIFT = 3;

export function main(argv: string[]): Promise<number> {
  let plan: Plan;
  return runClusterCommand<{ tags?: string[]; limit?: string; exitCode?: boolean; markdown?: boolean }, PlanOutcome>(
    {
      name: 'plan',
      summary: 'Show what apply would change, and why. Nothing is written to the hosts.',
      example: 'tsprov plan -i hosts.yaml --exit-code',
      installs: true,
      addFlags: (command) =>
        command
          .option('-t, --tags <tags>', '"etcd" plans etcd alone', commaList)
          .option('-l, --limit <pattern>', 'plan for these hosts alone')
          .addOption(
            new Option('--markdown', "print a pull request's comment; progress goes to stderr").conflicts('json'),
          )
          .option('--exit-code', `exit with ${EXIT_DRIFT} if apply would change something`),
      async run(options, { tags, limit }) {
        plan = await planWithEntries({ ...options, limit, tags });
        return plan.outcome;
      },
      describe: (_, paint) => formatPlan(plan, paint),
      document: ({ markdown }) => (markdown ? (outcome) => planMarkdown({ ...plan, outcome }) : undefined),
      planned: () => plan,
      conclude: (outcome, paint) => [planVerdict(outcome, paint)],
      exitCode: ({ changed }, { exitCode }) => (exitCode && changed > 0 ? EXIT_DRIFT : EXIT.ok),
    },
    argv,
  );
}
