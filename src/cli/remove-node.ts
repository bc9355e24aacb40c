import type { ChangingOutcome } from '../operations/changing.js';
import { removeNodes } from '../operations/remove-node.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<object, ChangingOutcome>(
    {
      name: 'remove-node',
      summary: 'Drain hosts, take them out of Kubernetes and etcd, and clean them. They may be dead.',
      example: 'tsprov remove-node node3 -i hosts.yaml',
      installs: true,
      addFlags: (command) => command.argument('<name...>', 'a host of the inventory, a node or a member of etcd'),
      run: (options, _, names) => removeNodes({ ...options, names }),
      conclude: (...ending) => [formatEnding(...ending)],
    },
    argv,
  );
}
