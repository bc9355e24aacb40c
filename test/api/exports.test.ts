import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/package-files.js';
import * as api from '../../src/index.js';

// A name may be added to these lists, but never taken out.
describe('the public API', () => {
  it('has these values', () => {
    assert.deepEqual(Object.keys(api).sort(), [
      'TsprovError',
      'apply',
      'defineModule',
      'doctor',
      'lab',
      'plan',
      'runPlaybook',
    ]);
  });

  it('has these types', () => {
    const lists = readFileSync(packageFile('src/index.ts'), 'utf8').match(/(?<=export type \{)[^}]*/g)!;
    const expected = `ApplyOptions ApplyResult Change Check CheckedHost ClusterOptions CommandResult FileDiff Filter Finding
      Host HostReader Inspection InventoryObject Json Lab LabOptions Module PlanOptions PlanResult PlaybookOptions PlaybookResult
      Problem Result TaskInfo TsprovEvent Variables`;
    assert.deepEqual(lists.join().match(/\w+/g)!.sort(), expected.split(/\s+/));
  });
});
