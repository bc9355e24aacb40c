import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as api from '../../src/index.js';
import { onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { planOf, stepsOf } from '../support/plan.js';
import { blamed, mustSucceed, startTsprov, tsprov, tsprovJson } from '../support/tsprov.js';

const BOOT = 'cut -d " " -f 22 /proc/1/stat';
/** A repository in a folder, with one version of one package, whose installation asks for a reboot. */
const offer = (version: number) => `set -e; mkdir -p /srv/repo /tmp/probe/DEBIAN; cd /tmp/probe/DEBIAN
  printf 'Package: probe\\nVersion: ${version}\\nArchitecture: all\\nMaintainer: none\\nDescription: probe\\n' > control
  printf '#!/bin/sh\\n[ -z "$2" ] || touch /run/reboot-required\\n' > postinst; chmod 755 postinst
  dpkg-deb -b /tmp/probe /srv/repo/probe.deb >/dev/null; cd /srv/repo
  { cat /tmp/probe/DEBIAN/control; echo Filename: ./probe.deb; echo Size: $(wc -c < probe.deb); echo SHA256: $(sha256sum probe.deb | cut -c -64); } > Packages
  echo 'deb [trusted=yes] copy:/srv/repo ./' > /etc/apt/sources.list; rm -f /var/lib/apt/lists/_*`;

describe("the user's playbooks, updates and reboots on three members of etcd", function () {
  this.timeout(240_000);
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const operator = useOperator(lab);
  const roll = (...words: string[]) => operator().command('roll', ...words);
  const playbook = (name: string, tasks: object[], play: object = {}) => {
    const path = join(lab().dir, name);
    writeFileSync(path, JSON.stringify([{ hosts: 'all', gather_facts: false, become: true, tasks, ...play }], null, 1));
    return path;
  };
  const rebootedBy = async (work: () => Promise<unknown>) => {
    const before = await onEveryHost(lab(), BOOT);
    await work();
    const after = await onEveryHost(lab(), BOOT);
    return lab().hosts.flatMap(({ name }, index) => (before[index] === after[index] ? [] : name));
  };

  describe('a hook', () => {
    const plan = () => planOf(operator().command('--tags', 'etcd'));
    after(() => operator().set('hooks'));

    it('runs ahead of the roles, with the become of its own, and a new host gets it', async () => {
      playbook('before.yml', [
        { shell: 'test -e /etc/etcd.env || id -un > /tmp/early', become_user: 'nobody', changed_when: false },
        {
          name: 'Note the node',
          copy: { dest: '/etc/noted', content: '{{ tsprov.host.node_name }} of {{ groups.k8s_cluster | length > 0 }}' },
        },
        { block: [{ fail: {} }], rescue: [{ debug: { msg: 'rescued' } }] },
      ]);
      operator().set('hooks', { tsprov_hooks: { before: 'before.yml' } });
      operator().list({ etcd: [1] });
      assert.match((await mustSucceed(operator().apply())).progress, /notice +node1: rescued/);
      operator().list({ etcd: [1, 2, 3] });
      await mustSucceed(operator().apply());
      assert.deepEqual(
        await onEveryHost(lab(), 'cat /tmp/early /etc/noted'),
        [1, 2, 3].map((number) => `nobody\nnode${number} of True`),
      );
      await operator().assertSettled();
    });

    it('shows its drift in a plan, which changes nothing', async () => {
      assert.deepEqual(stepsOf(await plan()), []);
      await lab().output('node2', 'echo edited > /etc/noted');
      const planned = await plan();
      assert.deepEqual(stepsOf(planned), ['note the node (/etc/noted) on node2']);
      assert.match(JSON.stringify(planned.changes), /-edited/);
      assert.equal(await lab().output('node2', 'cat /etc/noted'), 'edited');
    });

    it('stops apply with its file and line when it fails, and is a warning in a plan', async () => {
      playbook('before.yml', [{ name: 'Check', fail: { msg: 'no disk' }, when: "inventory_hostname == 'node3'" }]);
      const outcome = await tsprovJson(operator().apply());
      assert.deepEqual(blamed(outcome), ['task-failed node3']);
      assert.match(`${outcome.findings[0]!.message} ${outcome.findings[0]!.source}`, /no disk .*before.yml:\d+/);
      assert.deepEqual(warned(await plan(), 'task-failed'), ['node3']);
    });

    for (const [hooks, message] of [
      [{ after: ['before.yml', 'missing.yml'] }, /missing.yml of tsprov_hooks does not exist/],
      [{ befor: 'before.yml' }, /only before and after/],
    ] as const)
      it(`is refused as ${JSON.stringify(hooks)}`, async () => {
        operator().set('hooks', { tsprov_hooks: hooks });
        assert.match((await tsprovJson(operator().command('validate'))).findings[0]!.message, message);
      });
  });

  describe('roll', () => {
    it('updates and reboots only the host that has an update, and then has nothing to do', async () => {
      await onEveryHost(lab(), `${offer(1)}; dpkg -i probe.deb`);
      await lab().output('node2', offer(2));
      const command = roll('--update-packages', '--reboot=if-needed');
      assert.deepEqual(await rebootedBy(async () => assert.deepEqual((await mustSucceed(command)).rolled, ['node2'])), [
        'node2',
      ]);
      assert.deepEqual(await onEveryHost(lab(), "dpkg-query -Wf '${Version}' probe"), ['1', '2', '1']);
      assert.equal((await mustSucceed(command)).changed, 0);
    });

    it('takes, through the API, the host that status names', async () => {
      const { inventory } = lab();
      await lab().output('node3', 'touch /run/reboot-required');
      assert.match((await tsprov(operator().command('status'))).stdout, /REBOOT +BECAUSE\nnode3 +.run.reboot-required/);
      assert.match((await api.roll({ inventory, reboot: 'never' as never })).findings[0]!.message, /reboot is "never"/);
      const rebooted = await rebootedBy(async () =>
        assert.deepEqual((await api.roll({ inventory, reboot: 'if-needed' })).rolled, ['node3']),
      );
      assert.deepEqual([rebooted, (await api.status({ inventory })).reboots], [['node3'], []]);
    });

    it('reboots each once and loses no write, although it is killed during a reboot', async () => {
      await operator().withoutLoss(async () => {
        const killed = startTsprov(roll('--reboot'));
        let first: string[] = [];
        const all = await rebootedBy(async () => {
          first = await rebootedBy(async () => {
            await killed.printed(/changed reboot/);
            killed.child.kill('SIGKILL');
            await killed.finished;
          });
          const { progress } = await mustSucceed(roll('--reboot'));
          assert.doesNotMatch(progress, RegExp(`reboot ${first.join()}`));
          assert.match(progress, /make node\d etcd's leader/);
        });
        assert.deepEqual([first.length, all.length], [1, 3]);
      });
    });

    it('stops at the host on which the playbook fails, and goes on from there', async () => {
      const count = { shell: 'echo x >> /var/turns' };
      const path = playbook('job.yml', [{ shell: 'test ! -e /var/broken' }, count]);
      await lab().output('node1', 'touch /var/broken');
      const stopped = await tsprovJson(roll('--playbook', path, '--limit', 'node1,node2'));
      assert.deepEqual(blamed(stopped), ['task-failed node1']);
      await lab().output('node1', 'rm /var/broken');
      assert.equal((await mustSucceed(roll('--playbook', path))).rolled[0], 'node1');
      assert.deepEqual(await onEveryHost(lab(), 'cat /var/turns'), ['x', 'x', 'x']);
    });

    it('refuses a member while another is down', async () => {
      await lab().output('node3', 'systemctl stop etcd');
      const rebooted = await rebootedBy(async () => {
        const outcome = await tsprovJson(roll('--reboot', '--limit', 'node1'));
        assert.deepEqual(blamed(outcome), ['unsafe-member-change node3']);
      });
      assert.deepEqual(rebooted, []);
      await lab().output('node3', 'systemctl start etcd');
    });

    it('stops at a host that does not come back, and names the cause', async () => {
      const path = playbook('break.yml', [{ command: 'systemctl disable etcd' }]);
      const rebooted = await rebootedBy(async () => {
        const outcome = await tsprovJson(roll('--playbook', path, '--reboot'));
        assert.match(JSON.stringify(outcome.findings), /etcd.*with node\d out of service/);
        assert.deepEqual(outcome.rolled, []);
      });
      assert.equal(rebooted.length, 1);
    });
  });
});
