import type { ChangingOutcome } from '../operations/changing.js';
import { reset } from '../operations/reset.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<object, ChangingOutcome>(
    {
      name: 'reset',
      summary: 'Remove the cluster, with all its data, from every host of the inventory.',
      example: 'tsprov reset -i hosts.yaml',
      run: reset,
      conclude: (...ending) => [formatEnding(...ending)],
    },
    argv,
  );
}
