import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { provider } from '../../docs/examples/pulumi-provider.js';
import { assertHealthyEtcd, etcdctl, onEveryHost } from '../support/cluster.js';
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
    assert.match(stdout, /^Summary of \d+ changes\n +Versions +etcd_version \S+ \(new\) on node1, node2 and node3$/m);
    assert.match(stdout, /a new etcd CA\n.*\n +tsprov's own steps remove, drain and restart nothing/);
    assert.equal(stdout.match(/\+ETCD_DATA_DIR=/g)?.length, 1, stdout);
    assert.match(stdout, /etcd\.env on node2: as on node1, but with\n( +\+.*\n)*? +\+ETCD_NAME=.*node2/);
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
    assert.deepEqual(JSON.parse(stdout), { ok: true, findings: [], changed: 0, summary: [], changes: [] });
    assert.equal(exitCode, 0);
  });

  it('foresees the restart after a new certificate, and none after a file that is only put back', async () => {
    await lab().output('node1', 'echo "# mine" >> /etc/systemd/system/etcd.service; rm /etc/ssl/etcd/ssl/ca.pem');
    await lab().output('node2', 'rm /etc/ssl/etcd/ssl/member-node2-key.pem');
    await lab().output('node3', 'chmod 600 /etc/systemd/system/etcd.service; rm /usr/local/bin/etcdutl');
    const plan = await planThenApply(['etcd node2']);
    assert.deepEqual(
      plan.summary.map(({ kind, hosts }) => `${kind} ${hosts.join()}`),
      ['restart node2', 'certificate node2'],
    );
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

  it('gives a comment and a page that name the cluster, and what would be removed', async () => {
    await mustSucceed(['apply', ...args('-l', 'node1', '-e', 'tsprov_etcd_snapshot_schedule=yearly')]);
    const page = join(lab().dir, 'plan.html');
    const { stdout, exitCode } = await tsprov(['plan', ...args('--markdown', '--exit-code', '--report', page)]);
    assert.equal(exitCode, 3);
    assert.match(
      stdout,
      /^### tsprov plan for `cluster\.local`\n\napply would make \d+ changes?\.\n\n- \*\*Removes\*\*\n.*timer on node1`/,
    );
    assert.match(stdout, /^- remove the snapshot timer on node1$/m);
    assert.doesNotMatch(stdout, /hunter2/);
    assert.match(
      readFileSync(page, 'utf8'),
      /The cluster <b>cluster\.local<\/b>[^]*Removes[^]*etcd_version<\/td><td>3\./,
    );
  });

  describe('behind the example of a Pulumi provider', () => {
    const inputs = (members: string[], variables = {}) => {
      const read = (file: string) => parse(readFileSync(join(lab().dir, file), 'utf8'));
      const { all } = read('hosts.yaml');
      const hosts = Object.fromEntries(members.map((name) => [name, all.hosts[name]]));
      const first = { hosts: { node1: null } };
      const inventory = { all: { vars: all.vars }, etcd: { hosts }, kube_control_plane: first, kube_node: first };
      const own = { ...read('group_vars/all/lab.yml'), etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 };
      return { settings: { inventory, variables: { ...own, ...variables }, etcdOnly: true } };
    };
    const all = ['node1', 'node2', 'node3'];

    it('is deleted, and created again', async () => {
      await provider.delete('id', { ...inputs(all), kubeconfig: null });
      assert.deepEqual(await onEveryHost(lab(), 'pidof etcd; ls -d /var/lib/etcd 2>/dev/null; true'), ['', '', '']);
      const { id, outs } = await provider.create(inputs(all));
      await assertHealthyEtcd(lab(), 3);
      assert.deepEqual(await provider.diff(id, outs, inputs(all)), { changes: false });
      await lab().output('node2', 'chmod 600 /etc/systemd/system/etcd.service');
      assert.deepEqual(await provider.diff(id, outs, inputs(all)), { changes: true });
    });

    it('loses a host and gets a setting in one update, and a second changes nothing', async () => {
      await etcdctl(lab(), 'node1', 'put key kept');
      const [olds, news] = [{ ...inputs(all), kubeconfig: null }, inputs(['node1', 'node2'], { etcd_max_wals: 7 })];
      assert.deepEqual(await provider.diff('id', olds, news), { changes: true });
      const { outs } = await provider.update('id', olds, news);
      await assertHealthyEtcd(lab(), 2);
      assert.equal(await etcdctl(lab(), 'node2', 'get key --print-value-only'), 'kept');
      assert.match(await lab().output('node2', 'cat /etc/etcd.env'), /MAX_WALS=.?7/);
      assert.deepEqual(await provider.diff('id', outs, news), { changes: false });
      assert.deepEqual(await restartsDuring(lab(), () => provider.update('id', outs, news)), []);
    });
  });
});
