import { validate } from '../operations/validate.js';
import { formatAddressPlan } from '../report/cluster/address-plan.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand(
    {
      name: 'validate',
      summary: 'Check the inventory and show the address plan, without logging in anywhere.',
      example: 'tsprov validate -i hosts.yaml',
      run: validate,
      describe: ({ hosts }, paint) => formatAddressPlan(hosts, paint),
      conclude: ({ ok }, paint) => [
        ok ? paint('green', 'The inventory is valid.') : paint('red', 'The inventory is not valid.'),
      ],
    },
    argv,
  );
}
