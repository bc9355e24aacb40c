import assert from 'node:assert/strict';
import { Forecast } from '../../src/cluster/hosts/forecast.js';
import type { RunEvent } from '../../src/engine/events.js';
import { ChangeLog, changeOf, type PlanEntry } from '../../src/operations/plan/change-log.js';
import { formatPlan } from '../../src/report/cluster/plan.js';
import { toDict, type PlainRecord } from '../../src/values/plain.js';

/** One task that would change the hosts a and b, of which only a has a kubelet. */
function entriesOf(resultOn: (host: string) => PlainRecord, tags: string[] = []): PlanEntry[] {
  const log = new ChangeLog(new Forecast());
  const task = { id: 1, play: 'p', name: 'Write it', action: 'ansible.builtin.file', tags };
  for (const host of ['a', 'b']) {
    const result = toDict(resultOn(host));
    log.record({ type: 'task-result', status: 'changed', task, host, result, diffs: [] } as unknown as RunEvent);
  }
  return log.entries(['sesame'], ['a']);
}

const shown = (entries: PlanEntry[]): string[] => formatPlan(entries, (tone, text) => `${tone}${text}`);

describe("a plan's steps", () => {
  it('are said once for hosts that do the same', () => {
    assert.deepEqual(shown(entriesOf(() => ({ path: '/x' }))), ['green* write it (/x) on a and b']);
    assert.deepEqual(shown(entriesOf((host) => ({ steps: [`install it on ${host}`] }))), [
      'green* install it on a and b',
    ]);
  });

  it('are kept apart where only one host is interrupted', () =>
    assert.deepEqual(shown(entriesOf(() => ({}), ['restarts_pods'])), [
      'yellow* write it on a',
      'green* write it on b',
    ]));

  it('are sentences in the JSON form, with no secret', () => {
    const [entry] = entriesOf(() => ({ steps: ['look', 'restart sesame on a'], interrupts: [null, 'node'] }));
    const change = changeOf(entry!);
    assert.deepEqual(Object.keys(change), ['task', 'host', 'steps', 'interruptions', 'diffs']);
    assert.deepEqual(change.interruptions, [{ sentence: change.steps[1], interrupts: 'node' }]);
    assert.doesNotMatch(JSON.stringify(entry), /sesame/);
  });
});
