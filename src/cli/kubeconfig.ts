import { kubeconfig, type KubeconfigOutcome } from '../operations/admin-kubeconfig.js';
import { runClusterCommand } from './common/cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ output?: string; user?: string }, KubeconfigOutcome>(
    {
      name: 'kubeconfig',
      summary: "Fetch the admin's kubeconfig, which is cluster-admin, from any control-plane host.",
      example: 'tsprov kubeconfig -i hosts.yaml -o ~/.kube/staging',
      addFlags: (command) =>
        command.option('-o, --output <file>', 'where to save it (default: artifacts/admin.conf beside the inventory)'),
      run(options, { output, user }) {
        const message = `--user ${user} is only the SSH login: the kubeconfig is the admin's, whoever fetches it`;
        if (user) options.emit?.({ type: 'notice', message });
        return kubeconfig({ ...options, output });
      },
      conclude: ({ kubeconfig: path, expires }) =>
        path && expires
          ? [`Whoever holds this file is cluster-admin until ${expires.slice(0, 10)}.`, `kubeconfig: ${path}`]
          : [],
    },
    argv,
  );
}
