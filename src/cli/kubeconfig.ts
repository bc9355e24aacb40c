import { kubeconfig, type KubeconfigOutcome } from '../operations/admin-kubeconfig.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ output?: string }, KubeconfigOutcome>(
    {
      name: 'kubeconfig',
      summary: "Fetch the admin's kubeconfig from any control-plane host.",
      example: 'tsprov kubeconfig -i hosts.yaml -o ~/.kube/staging',
      addFlags: (command) =>
        command.option('-o, --output <file>', 'where to save it (default: artifacts/admin.conf beside the inventory)'),
      run: (options, { output }) => kubeconfig({ ...options, output }),
      conclude: (outcome) => (outcome.kubeconfig ? [`kubeconfig: ${outcome.kubeconfig}`] : []),
    },
    argv,
  );
}
