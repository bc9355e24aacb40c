import assert from 'node:assert/strict';
import { decideUnit, parseProperties } from '../../../src/modules/system/services/unit-plan.js';

describe('what a unit needs', () => {
  const cases = [
    [{ state: 'started' }, 'activating', 'enabled', []],
    [{ state: 'started' }, 'failed', 'enabled', ['start']],
    [{ state: 'stopped' }, 'deactivating', 'enabled', ['stop']],
    [{ state: 'stopped' }, 'failed', 'enabled', []],
    [{ state: 'restarted' }, 'active', 'enabled', ['restart']],
    [{ state: 'reloaded' }, 'inactive', 'enabled', ['start']],
    [{ enabled: true }, 'active', 'static', []],
    [{ enabled: true }, 'active', 'enabled-runtime', ['enable']],
    [{ enabled: false }, 'active', 'enabled', ['disable']],
    [{ masked: true, enabled: false }, 'inactive', 'masked', []],
    [{ masked: false, enabled: true, state: 'started' }, 'inactive', 'masked', ['unmask', 'enable', 'start']],
  ] as const;
  for (const [wanted, ActiveState, fileState, verbs] of cases) {
    it(`${JSON.stringify(wanted)} when ${ActiveState} and ${fileState}`, () => {
      const unit = {
        name: 'a',
        exists: true,
        status: { ActiveState },
        fileState,
        startsAtBoot: fileState !== 'masked',
      };
      assert.deepEqual(decideUnit(wanted, unit).verbs, verbs);
    });
  }

  it('may be masked before it exists, but not stopped', () => {
    const unit = { name: 'a', exists: false, status: {}, fileState: '', startsAtBoot: false };
    assert.deepEqual(decideUnit({ masked: true }, unit).verbs, ['mask']);
    assert.throws(() => decideUnit({ state: 'stopped' }, unit), /Could not find the requested service a/);
  });
});

describe('systemctl show', () => {
  it('lets only a command line span lines', () => {
    assert.deepEqual(
      parseProperties('Description={ odd\nExecStart={ path=/bin/sh\nId=inner }\nId=a.service\nEmpty=\n'),
      {
        Description: '{ odd',
        ExecStart: '{ path=/bin/sh\nId=inner }',
        Id: 'a.service',
        Empty: '',
      },
    );
  });
});
