import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runProgram } from '../../src/lab/programs.js';
import { doctor } from '../../src/operations/doctor.js';
import { withCluster } from '../../src/operations/open-cluster.js';
import { play } from '../engine/support.js';
import { scratchFiles } from '../support/scratch-files.js';
import { blamed } from '../support/tsprov.js';

const inventoryWith = (variables: string) => ({
  inventory: [join(scratchFiles({ hosts: `[etcd]\na ${variables}\n[kube_control_plane]\na\n` }), 'hosts')],
});

describe('the codes of mistakes that need no host', () => {
  const playbooks = {
    'file-missing': 'roles: [absent]',
    'handler-missing': 'tasks: [{ debug: null, changed_when: true, notify: absent }]',
    'module-unknown': 'tasks: [{ no_such_module: null }]',
  };
  for (const [code, body] of Object.entries(playbooks))
    it(code, () => assert.rejects(play(`- { hosts: h1, ${body} }`), { code }));

  it('connection-setting-invalid', async () => {
    const outcome = await doctor(inventoryWith('ansible_host=127.0.0.1 ansible_port=many'));
    assert.match(blamed(outcome).join(), /^connection-setting-invalid( a)?$/);
  });

  it('lab-unavailable', async () => {
    assert.deepEqual(
      blamed(
        await runProgram(['false']).then(
          () => ({ findings: [] }),
          (error) => error,
        ),
      ),
      ['lab-unavailable'],
    );
  });

  it('internal-error, with no stack trace', async () => {
    const outcome = await withCluster(inventoryWith(''), {}, () => Promise.reject(new TypeError('a defect')));
    assert.deepEqual(blamed(outcome), ['internal-error']);
    assert.deepEqual(outcome.findings[0]!.evidence, []);
  });
});
