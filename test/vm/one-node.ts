// What the suites ask of a guest that is a cluster of one node.
import assert from 'node:assert/strict';
import { testImage } from '../../src/lab/index.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import type { Guest } from './guest.js';

const kubectl = '/usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf';
export const activeSwap = 'swapon --noheadings --show=NAME';

/** A shell script that tries a command until it succeeds, for ten minutes at most. */
const eventually = (command: string) =>
  `end=$(($(date +%s) + 600)); until ${command}; do [ "$(date +%s)" -lt "$end" ] || exit 1; sleep 5; done`;

export const apply = (guest: Guest, ...args: string[]) => mustSucceed(['apply', '-i', guest.inventory, ...args]);

/** The one error of an `apply` that has written nothing. */
export async function refusal(guest: Guest, code: string) {
  const outcome = await tsprovJson(['apply', '-i', guest.inventory]);
  assert.deepEqual(blamed(outcome), [`${code} node1`], JSON.stringify(outcome.findings, null, 2));
  assert.equal(await guest.output('ls -d /var/lib/tsprov 2>/dev/null; true'), '');
  return outcome.findings.find((found) => found.code === code)!;
}

/**
 * A Node stays Ready on paper through a reboot, so only a new pod that gets an answer proves anything.
 * An emulated API server can lose any request or its answer, so each step may be repeated.
 */
export async function assertPodReachesDns(guest: Guest, pod: string) {
  const lookUp = eventually('nslookup -type=a kubernetes.default.svc.cluster.local');
  const run = `${kubectl} run ${pod} --image ${testImage} --restart OnFailure -- sh -c '${lookUp}'`;
  await guest.output(eventually(`${run} || ${kubectl} get pod ${pod}`));
  await guest.output(eventually(`${kubectl} wait --for 'jsonpath={.status.phase}=Succeeded' --timeout 1m pod/${pod}`));
  assert.match(await guest.output(eventually(`${kubectl} logs ${pod}`)), /Address: +10\.233\.0\.1\b/);
  await guest.output(eventually(`${kubectl} wait --for condition=Ready --timeout 1m node/node1`));
}

export async function assertNeedsNoChange(guest: Guest) {
  const { changed, progress } = await apply(guest);
  assert.equal(changed, 0, progress);
}
