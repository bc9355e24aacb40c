import assert from 'node:assert/strict';
import { foreseeSteps } from '../../../src/cluster/components/etcd/simulate.js';
import { settingsForRelease } from '../../../src/cluster/components/etcd/release-settings.js';
import { flushingFirst, withoutFlush } from '../../../src/cluster/components/etcd/v2-flush.js';
import type { HostView } from '../../../src/cluster/components/etcd/view.js';
import { healthy, view } from './views.js';

/** From `NAME=value NAME=value`, without the prefix ETCD_. */
const settings = (text: string) =>
  new Map(
    Array.from(text.matchAll(/(\w+)=(\S+)/g), ([, name, value]) => [name === 'image' ? name : `ETCD_${name}`, value!]),
  );

describe("a member's settings for a release of etcd", () => {
  const kubespray =
    'PROXY=off ENABLE_V2=true EXPERIMENTAL_INITIAL_CORRUPT_CHECK=True EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL=5s';
  const cases: [version: string, given: string, expected: string][] = [
    ['3.5.33', kubespray, kubespray],
    ['3.6.14', kubespray, kubespray.replace('ENABLE_V2=true', '')],
    ['3.6.14', 'image=i PROXY=off PROXY_DIAL_TIMEOUT=1 EXPERIMENTAL_ENABLE_V2V3=p NAME=a', 'image=i NAME=a'],
    ['3.7.1', kubespray, 'FEATURE_GATES=InitialCorruptCheck=true WATCH_PROGRESS_NOTIFY_INTERVAL=5s'],
    ['3.7.1', 'EXPERIMENTAL_MEMORY_MLOCK=true MEMORY_MLOCK=false', 'MEMORY_MLOCK=false'],
    [
      '3.7.1',
      'EXPERIMENTAL_INITIAL_CORRUPT_CHECK=true EXPERIMENTAL_ENABLE_LEASE_CHECKPOINT=1 FEATURE_GATES=InitialCorruptCheck=false',
      'FEATURE_GATES=InitialCorruptCheck=false,LeaseCheckpoint=true',
    ],
    ['3.7.1', 'DISCOVERY=u DISCOVERY_SRV=d', 'DISCOVERY_SRV=d'],
  ];
  for (const [version, given, expected] of cases)
    it(`${version}: ${given}`, () =>
      assert.deepEqual(settingsForRelease(settings(given), version), settings(expected)));
});

describe('the flush of v2 requests before etcd 3.6', () => {
  const [on, flushing, none] = ['ENABLE_V2=true', 'ENABLE_V2=false SNAPSHOT_COUNT=1', 'NAME=a'];
  const due = (n: number, text: string, changes: Partial<HostView> = {}) =>
    healthy(n, { environment: settings(text), upgrade: '3.6.14', ...changes });
  const unrestarted = { service: { ...healthy(3).service, stale: true } };
  const upgraded = healthy(2, { environment: settings(none) });
  const cases: [string, HostView[], string][] = [
    ['no v2 API', [due(1, none), due(2, none), due(3, none)], 'upgrade n2, upgrade n3, upgrade n1'],
    ['the v2 API on one member', [due(1, none), due(2, none), due(3, on)], 'flush n2, flush n3, flush n1'],
    ['a flush that was cut short', [due(1, on), due(2, flushing), due(3, flushing)], 'flush n1'],
    ['a file written but no restart', [due(1, flushing), due(2, flushing), due(3, flushing, unrestarted)], 'flush n3'],
    ['an upgrade that was cut short', [due(1, flushing), upgraded, due(3, flushing)], 'upgrade n3, upgrade n1'],
    [
      'an upgrade within 3.5',
      [1, 2, 3].map((n) => due(n, on, { upgrade: '3.5.33' })),
      'upgrade n2, upgrade n3, upgrade n1',
    ],
  ];
  for (const [name, hosts, expected] of cases)
    it(`with ${name}: ${expected}`, () => {
      const first = flushingFirst(view(hosts, [1, 2, 3]));
      const restarted = foreseeSteps(first).flatMap((step) => (step.kind === 'restart' ? step.launches[0].host : []));
      const done = restarted.map(
        (each) => `${first.hosts.find(({ host }) => host === each)!.upgrade ? 'upgrade' : 'flush'} ${each}`,
      );
      assert.equal(done.join(', '), expected);
    });

  const unflushed: Record<string, Partial<HostView>> = {
    'is still starting': { service: { ...healthy(1).service, phase: 'starting' } },
    'has stopped': { service: { ...healthy(1).service, phase: 'stopped' } },
    'does not serve yet': { answer: undefined },
  };
  for (const [state, changes] of Object.entries(unflushed))
    it(`upgrades none while the last member ${state}`, () => {
      const { hosts } = flushingFirst(view([due(1, flushing, changes), due(2, flushing), due(3, flushing)], [1, 2, 3]));
      assert.deepEqual(
        hosts.map(({ upgrade }) => upgrade),
        [undefined, undefined, undefined],
      );
    });

  it('leaves none of its settings behind', () => {
    assert.deepEqual(withoutFlush(settings(`${flushing} ${none}`)), settings(none));
    assert.deepEqual(
      withoutFlush(settings('ENABLE_V2=false SNAPSHOT_COUNT=9')),
      settings('ENABLE_V2=false SNAPSHOT_COUNT=9'),
    );
  });
});
