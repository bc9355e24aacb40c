import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/package-files.js';
import * as api from '../../src/index.js';

// A name may be added to these lists, but never taken out.
describe('the public API', () => {
  it('has these values', () => {
    assert.deepEqual(
      Object.keys(api).sort(),
      `TsprovError apply defineModule doctor grantAccess kubeconfig lab listAccess plan removeNode renewCertificates reset
      restore revokeAccess roll runPlaybook snapshot status validate`.split(/\s+/),
    );
  });

  it('has these types', () => {
    const lists = readFileSync(packageFile('src/index.ts'), 'utf8').match(/(?<=export type \{)[^}]*/g)!;
    const expected = `AccessGrant AccessResult ApplyOptions ApplyResult Change ChangeResult Check CheckedHost
      ClusterOptions CommandResult CommonOptions Effect FileDiff Filter Finding GrantAccessOptions Host
      HostReader Inspection InventoryObject Json KubeconfigOptions KubeconfigResult Lab LabOptions
      Module PlanOptions PlanResult PlaybookOptions PlaybookResult Problem RemoveNodeOptions
      RenewOptions ResetOptions RestoreOptions Result RevokeAccessOptions RollOptions RollResult SnapshotOptions SnapshotResult
      StatusResult TaskInfo TsprovEvent ValidateResult Variables`;
    assert.deepEqual(lists.join().match(/\w+/g)!.sort(), expected.split(/\s+/));
  });
});
