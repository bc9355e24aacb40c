import type { Lab } from '../../src/lab/index.js';
import type { PlanOutcome } from '../../src/operations/plan.js';
import { onEveryHost } from './cluster.js';
import { mustSucceed } from './tsprov.js';

export const planOf = async (args: readonly string[]) =>
  (await mustSucceed(['plan', ...args])) as unknown as PlanOutcome;

export const stepsOf = ({ changes }: PlanOutcome) => changes.flatMap(({ steps }) => steps);

/** Each as `service host`, sorted. */
export function plannedRestarts(plan: PlanOutcome): string[] {
  const matches = stepsOf(plan).map((step) => /^restart ([\w-]+)(?:\.service)? on (\w+)/.exec(step));
  return matches.flatMap((match) => (match ? `${match[1]} ${match[2]}` : [])).sort();
}

/** A static pod is told by its folder of logs, whose name is new with each manifest that the kubelet starts. */
const INCARNATIONS = `
for unit in etcd containerd kubelet pod-bridge; do echo "$unit $(systemctl show --value -p InvocationID $unit)"; done
for pod in kube-apiserver kube-controller-manager kube-scheduler; do
  echo "$pod $(ls -dt /var/log/pods/kube-system_$pod-* 2>/dev/null | head -n 1)"
done`;

/** What really restarted, in the form of `plannedRestarts`. */
export async function restartsDuring(lab: Lab, work: () => Promise<unknown>): Promise<string[]> {
  const before = await onEveryHost(lab, INCARNATIONS);
  await work();
  const after = await onEveryHost(lab, INCARNATIONS);
  return lab.hosts
    .flatMap(({ name }, index) => {
      const renewed = after[index]!.split('\n').filter((line) => !before[index]!.split('\n').includes(line));
      return renewed.map((line) => `${line.split(' ')[0]} ${name}`);
    })
    .sort();
}
