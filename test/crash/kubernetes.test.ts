import assert from 'node:assert/strict';
import { kubectl } from '../support/cluster.js';
import { crashUntilDone } from '../support/crashes.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';

describe('runs on Kubernetes that die at every step', function () {
  this.timeout(1_800_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 2, kubeVersion: '1.33.4' });
  const operator = useOperator(lab);
  const crash = (args: string[]) => crashUntilDone(lab(), args, { oneIn: 1, byHost: false });
  const nodes = async () =>
    (await kubectl(lab(), 'get', 'nodes', '--no-headers')).replace(/ +\S+ +\S+ +v/g, ' ').replace(/ +/g, ' ');

  it('finish a first install', async () => {
    operator().list({ etcd: [1], workers: [1] });
    await crash(operator().apply());
    await operator().assertSettled();
  });

  it('finish a join', async () => {
    operator().list({ etcd: [1], workers: [1, 2] });
    await operator().withoutLoss(() => crash(operator().apply()));
    assert.equal(await nodes(), 'node1 Ready 1.33.4\nnode2 Ready 1.33.4');
  });

  it('finish an upgrade', async () => {
    operator().wantNewestVersions();
    await operator().withoutLoss(() => crash(operator().apply()));
    assert.match(await nodes(), /^node1 Ready 1\.34\.\d+\nnode2 Ready 1\.34\.\d+$/);
  });

  it('finish a removal', async () => {
    await operator().withoutLoss(async () => {
      await crash(operator().command('remove-node', 'node2'));
      operator().list({ etcd: [1], workers: [1] });
    });
    assert.match(await nodes(), /^node1 Ready \S+$/);
    assert.equal(
      await lab().output('node2', 'pidof kubelet pause; ls -d /etc/kubernetes /var/lib/tsprov 2>/dev/null; true'),
      '',
    );
  });

  it('finish a CA rotation', async () => {
    const authority = () => lab().output('node1', 'cat /etc/kubernetes/ssl/ca.crt');
    const old = await authority();
    await operator().withoutLoss(async () => {
      for (const pause of [['--stop-after', 'trust'], ['--stop-after', 'switch'], []])
        await crash(operator().command('certs', 'rotate-ca', ...pause));
    });
    assert.ok(!(await authority()).includes(old));
  });

  it('finish a restore', async () => {
    await operator().restoring((file) => crash(operator().command('etcd', 'restore', file)));
    assert.match(await nodes(), /^node1 Ready/);
  });
});
