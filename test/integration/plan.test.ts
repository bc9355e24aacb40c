import assert from 'node:assert/strict';
import { onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { planOf, plannedRestarts, restartsDuring, stepsOf } from '../support/plan.js';
import { mustSucceed, startTsprov, tsprov } from '../support/tsprov.js';

/** Every file and folder that a run could leave, with its time. Logins and etcd itself write to those left out. */
const DISK = `find /etc /usr/local /opt /root /home /tmp /var/lib /var/tmp -path /var/lib/etcd/member -prune -o \
  -path '/var/lib/s[uy]*' -prune -o -printf '%p %T@ %C@\\n' | sort; stat -c %y /run/tsprov.lock 2>/dev/null; true`;

describe('plan --tags etcd', function () {
  this.timeout(120_000);
  this.bail();
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const args = (...more: string[]) => ['-i', lab().inventory, '--tags', 'etcd', ...more];

  /** Makes a plan, then has `apply` prove its restarts. */
  async function planThenApply(restarts: string[], ...more: string[]) {
    const plan = await planOf(args(...more));
    assert.deepEqual(plannedRestarts(plan), restarts, stepsOf(plan).join('\n'));
    assert.deepEqual(await restartsDuring(lab(), () => mustSucceed(['apply', ...args(...more)])), restarts);
    return plan;
  }

  it('shows a whole new cluster on bare hosts, and writes nothing', async () => {
    const before = await onEveryHost(lab(), DISK);
    const { stdout, exitCode } = await tsprov(['plan', ...args('--exit-code')]);
    assert.equal(exitCode, 3, stdout);
    assert.match(stdout, /issue \S+member-node2\.pem on node2: it does not exist/);
    assert.match(stdout, /install etcd \S+ on node1, node2 and node3/);
    assert.match(stdout, /start a new etcd cluster on node1, node2 and node3/);
    assert.match(stdout, /^ +\+ExecStart=\/usr\/local\/bin\/etcd$/m);
    assert.doesNotMatch(stdout, /restart etcd| changed /);
    assert.deepEqual(await onEveryHost(lab(), DISK), before);
  });

  it('plans the rest of a run that is under way, without its lease', async () => {
    const run = startTsprov(['apply', ...args()]);
    await run.printed(/changed create the etcd CA/);
    run.child.kill('SIGSTOP');
    const plan = await planOf(args()).finally(() => run.child.kill('SIGCONT'));
    assert.equal((await run.finished).exitCode, 0);
    assert.deepEqual(
      plan.findings.map(({ code, severity }) => `${severity} ${code}`),
      ['warning lease-held'],
    );
    assert.ok(stepsOf(plan).includes('start a new etcd cluster on node1, node2 and node3'));
    assert.doesNotMatch(stepsOf(plan).join('\n'), /issue|CA/);
  });

  it('finds no drift afterwards', async () => {
    const { stdout, exitCode } = await tsprov(['plan', ...args('--exit-code', '--json')]);
    assert.deepEqual(JSON.parse(stdout), { ok: true, findings: [], changed: 0, changes: [] });
    assert.equal(exitCode, 0);
  });

  it('foresees the restart after a new certificate, and none after a file that is only put back', async () => {
    await lab().output('node1', 'echo "# mine" >> /etc/systemd/system/etcd.service; rm /etc/ssl/etcd/ssl/ca.pem');
    await lab().output('node2', 'rm /etc/ssl/etcd/ssl/member-node2-key.pem');
    await lab().output('node3', 'chmod 600 /etc/systemd/system/etcd.service; rm /usr/local/bin/etcdutl');
    const plan = await planThenApply(['etcd node2']);
    const steps = stepsOf(plan).join('\n');
    assert.match(steps, /member-node2\.pem on node2: its key is missing/);
    assert.match(steps, /restart etcd on node2: \S+member-node2\.pem will have changed; quorum is not at risk/);
    assert.ok(plan.changes.some(({ host, diffs }) => host === 'node1' && diffs[0]?.patch.includes('-# mine')));
  });

  it('shows a changed setting, but not the password in it', async () => {
    const variables = { etcd_extra_vars: { ALL_PROXY: 'http://me:hunter2@127.0.0.1:1' } };
    const plan = await planThenApply(['etcd node1', 'etcd node2', 'etcd node3'], '-e', JSON.stringify(variables));
    assert.match(JSON.stringify(plan), /\+ALL_PROXY=http:\/\/\[removed\]@127/);
    assert.doesNotMatch(JSON.stringify([plan, await planOf(args())]), /hunter2|PRIVATE KEY/);
  });
});
