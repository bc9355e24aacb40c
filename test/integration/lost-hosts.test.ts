import assert from 'node:assert/strict';
import { assertHealthyEtcd, etcdctl, eventually } from '../support/cluster.js';
import { applyEtcd, useEtcdLab } from '../support/faults.js';
import type { FaultName } from '../support/sweep/faults.js';
import { outcomeOf, watchRun } from '../support/sweep/strike.js';
import { blamed } from '../support/tsprov.js';

describe('a host that fails while etcd is asked through it', function () {
  this.timeout(300_000);
  const lab = useEtcdLab();
  const command = (...words: string[]) => [...words, '-i', lab().inventory];

  /** Strikes at the last such call to etcd on `host` that an undisturbed run makes. */
  async function strike(
    args: string[],
    fault: FaultName,
    host: () => string | Promise<string>,
    what = 'etcd to answer',
  ) {
    const { steps } = await watchRun(lab(), args);
    const name = await host();
    const step = steps.findLast((each) => each.what === what && each.host === name)!;
    const run = await watchRun(lab(), args, { step, fault });
    assert.notEqual(run.seconds, undefined, 'the step was not met');
    return { ...outcomeOf(run), struck: name, seconds: run.seconds! };
  }

  async function member(isLeader: boolean): Promise<string> {
    const lines = (await etcdctl(lab(), 'node1', 'endpoint status --cluster')).split('\n');
    const line = lines.find((each) => each.split(', ')[4] === String(isLeader))!;
    return lab().hosts.find(({ address }) => line.includes(`/${address}:`))!.name;
  }

  it('is named by plan, and not taken for a member that is slow to serve', async () => {
    const outcome = await strike(command('plan', '--tags', 'etcd'), 'freeze', () => 'node2');
    assert.deepEqual(blamed(outcome), ['ssh-unreachable node2']);
  });

  it('is asked again if only its connection was cut', async () => {
    const { ok, changed } = await strike(applyEtcd(lab()), 'cut', () => 'node3');
    assert.deepEqual({ ok, changed }, { ok: true, changed: 0 });
  });

  it('is blamed alone when it was the leader', async () => {
    const outcome = await strike(command('status'), 'frozen etcd', () => member(true));
    assert.match(blamed(outcome).join(), new RegExp(`^(member-\\w+ ${outcome.struck},?)+$`));
  });

  it('is named within a minute when its member stands still while it is defragmented', async () => {
    const outcome = await strike(command('etcd', 'defrag'), 'frozen etcd', () => 'node1', 'etcd to be defragmented');
    assert.deepEqual(blamed(outcome), ['member-unhealthy node1']);
    assert.ok(outcome.seconds < 60);
    await eventually(() => assertHealthyEtcd(lab(), 3), 30);
  });
});
