import assert from 'node:assert/strict';
import { etcdctl } from './cluster.js';
import { crashUntilDone } from './crashes.js';
import { useOperator } from './day-two.js';
import { useLab } from './lab.js';

/** One etcd's life, with a fault after one changing step in `oneIn`. */
export function describeEtcdCrashes(title: string, oneIn: number): void {
  describe(title, function () {
    this.timeout(900_000);
    this.bail(true);
    const lab = useLab({ kind: 'systemd', nodes: 4, etcdVersion: '3.4.23' });
    const operator = useOperator(lab);
    const crash = (args: string[]) => crashUntilDone(lab(), args, { oneIn, byHost: true });

    it('finish a first install', async () => {
      operator().list({ etcd: [1, 2, 3], controlPlane: [2] });
      await crash(operator().apply());
      await operator().assertSettled();
    });

    it('finish an upgrade', async () => {
      operator().wantNewestVersions();
      await operator().withoutLoss(() => crash(operator().apply()));
      assert.doesNotMatch(await etcdctl(lab(), 'node1', 'endpoint status --cluster'), /3\.4\./);
    });

    it('finish a join', async () => {
      operator().list({ etcd: [1, 2, 3, 4], controlPlane: [2] });
      await operator().withoutLoss(() => crash(operator().apply()));
    });

    it('finish a removal', async () => {
      await operator().withoutLoss(async () => {
        await crash(operator().command('remove-node', 'node1'));
        operator().list({ etcd: [2, 3, 4], controlPlane: [2] });
      });
      assert.equal(
        await lab().output('node1', 'ls -d /var/lib/etcd /var/lib/tsprov /usr/local/bin/* 2>/dev/null; true'),
        '',
      );
    });

    it('finish a CA rotation', async () => {
      const authority = () => lab().output('node2', 'cat /etc/ssl/etcd/ssl/ca.pem');
      const old = await authority();
      await operator().withoutLoss(async () => {
        // Each stage repeats the steps of the one before.
        for (const pause of [['--stop-after', 'trust'], ['--stop-after', 'switch'], []])
          await crash(operator().command('certs', 'rotate-ca', ...pause));
      });
      assert.ok(!(await authority()).includes(old));
    });

    it('finish a restore', () => operator().restoring((file) => crash(operator().command('etcd', 'restore', file))));
  });
}
