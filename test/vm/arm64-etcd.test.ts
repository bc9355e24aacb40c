import assert from 'node:assert/strict';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import { arm64Machine, slowFolder } from './arm64-machine.js';
import { useGuest } from './use-guest.js';

describe('an emulated arm64 machine', function () {
  this.timeout(firstBuildTimeoutMs);
  const guest = useGuest({}, arm64Machine);

  const apply = (...args: string[]) => ['apply', '-i', guest().inventory, '--tags', 'etcd', ...args];
  const setClock = (offsetSeconds: number) =>
    guest().output(`date -s @${Math.round(Date.now() / 1000) + offsetSeconds}`);

  it('is refused while its clock is two days behind, and warned of a slow disk', async () => {
    await setClock(-2 * 86_400);
    const outcome = await tsprovJson(apply('-e', `etcd_data_dir=${slowFolder}/etcd`)).finally(() => setClock(0));
    assert.deepEqual(blamed(outcome), ['clock-skew node1']);
    const slow = outcome.findings.filter(({ code }) => code === 'disk-slow');
    assert.deepEqual(
      slow.map(({ severity, hosts }) => [severity, hosts]),
      [['warning', ['node1']]],
    );
    assert.equal(await guest().output(`ls -A ${slowFolder}`), 'lost+found');
  });

  it('gets a healthy etcd member', async () => {
    await mustSucceed(apply());
    assert.equal(await guest().output('uname -m'), 'aarch64');
    assert.match(await guest().output('/usr/local/bin/etcd --version'), /linux\/arm64/);
    const health = JSON.parse(await guest().output('/usr/local/bin/etcdctl.sh endpoint health --cluster -w json'));
    assert.deepEqual(
      health.map((endpoint: { health: boolean }) => endpoint.health),
      [true],
    );
  });

  it('needs no change the second time', async () => {
    assert.equal((await mustSucceed(apply())).changed, 0);
  });
});
