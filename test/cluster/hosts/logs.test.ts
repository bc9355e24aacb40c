import assert from 'node:assert/strict';
import { firstFatalLine, lastFailedRun, lastWords } from '../../../src/cluster/hosts/logs.js';

const FAILED = "etcd.service: Failed with result 'exit-code'.";
const STOPPED = 'etcd.service: Deactivated successfully.';

describe("the fatal line of a unit's journal", () => {
  const cases: Record<string, string[]> = {
    'of its only run': ['Starting', 'panic: now', FAILED],
    'after an earlier failure': ['panic: then', FAILED, 'Starting', 'panic: now', FAILED, 'Starting'],
    'after a clean stop': ['panic: then', FAILED, 'Started', STOPPED, 'panic: now', FAILED],
    "logged after systemd's own line": ['panic: then', FAILED, 'Starting', FAILED, 'panic: now'],
    'before systemd has noticed': ['Starting', 'panic: now'],
  };
  for (const [name, journal] of Object.entries(cases))
    it(name, () => assert.equal(firstFatalLine(lastFailedRun(journal)), 'panic: now'));
});

describe("a pod's last words", () => {
  for (const [log, expected] of [
    [
      ['bind: cannot assign requested address', 'maxprocs: Leaving GOMAXPROCS=2'],
      'bind: cannot assign requested address',
    ],
    [['panic: now', 'failed to flush'], 'panic: now'],
    [['starting', 'bye'], 'bye'],
    [[], undefined],
  ] as const)
    it(`of ${JSON.stringify(log)}`, () => assert.equal(lastWords(log), expected));
});
