// The commands of the manual that need only etcd, as test/docs/places.ts sorts them. Each must exit with 0.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commandsFor } from '../docs/places.js';
import { mustRun, readersEnvironment } from '../docs/shell.js';
import { assertHealthyEtcd, etcdctl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';

describe("the manual's commands for etcd and its certificates", function () {
  this.timeout(180_000);
  const lab = useLab({ kind: 'systemd', nodes: 4 });
  const operator = useOperator(lab);
  let members = [1, 2, 3];
  const list = (numbers: number[]) => operator().list({ etcd: (members = numbers) });

  before('make three of the hosts an etcd cluster', async () => {
    list(members);
    await mustSucceed(operator().apply());
  });

  const order = { first: [/--limit node4/], last: [/^tsprov remove-node/, /^tsprov reset/] };
  for (const { text, source } of commandsFor('etcd', order)) {
    it(`${text} (${source})`, async () => {
      const cwd = lab().dir;
      if (text.includes('--limit node4')) list([1, 2, 3, 4]);
      const [, snapshot] = /etcd restore (\S+)/.exec(text) ?? [];
      if (snapshot && !existsSync(join(cwd, snapshot)))
        await mustSucceed(operator().command('etcd', 'snapshot', join(cwd, snapshot)));
      if (snapshot) await etcdctl(lab(), 'node1', 'put later yes');

      // These hosts cannot run Kubernetes, and there is no terminal to answer at.
      const consent = text.startsWith('tsprov etcd verify') ? '' : '--yes';
      const flags = text.startsWith('tsprov apply') ? `--tags etcd ${consent}` : consent;
      await mustRun(`${text} ${flags}`, { cwd, env: readersEnvironment({ ANSIBLE_INVENTORY: lab().inventory }) });

      if (text.startsWith('tsprov reset')) return assert.equal(await lab().output('node1', 'pidof etcd || true'), '');
      if (text.startsWith('tsprov remove-node')) list(members.filter((number) => !text.includes(` node${number}`)));
      if (snapshot) assert.equal(await etcdctl(lab(), 'node1', 'get later'), '');
      await assertHealthyEtcd(lab(), members.length, `node${members[0]}`);
    });
  }
});
