import { apply, type ApplyOutcome } from '../operations/apply.js';
import { seconds } from '../report/cluster/style.js';
import { runClusterCommand } from './cluster-command.js';

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ tags?: string }, ApplyOutcome>(
    {
      name: 'apply',
      summary: 'Bring the hosts to the cluster that the inventory describes.',
      example: 'tsprov apply -i hosts.yaml',
      addFlags: (command) => command.option('-t, --tags <tags>', '"etcd" stops at a healthy etcd'),
      run: (options, { tags }) => apply({ ...options, tags: tags?.split(',').map((tag) => tag.trim()) }),
      conclude({ ok, changed, kubeconfig }, paint, elapsedMs) {
        const changes = changed === 0 ? 'nothing changed' : `${changed} change${changed === 1 ? '' : 's'}`;
        if (!ok) return [`${paint('red', 'Stopped')} after ${seconds(elapsedMs)}; ${changes}.`];
        const done = `${paint('green', 'Done')} in ${seconds(elapsedMs)}; ${changes}.`;
        return kubeconfig ? [done, `kubeconfig: ${kubeconfig}`] : [done];
      },
    },
    argv,
  );
}
