import assert from 'node:assert/strict';
import { applyEtcd, putFile, textOf } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe("a bundled role's write that never ends", function () {
  this.timeout(900_000);
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  const MKDIR = '/usr/local/sbin/mkdir';

  it('is shown, ended and named, and the next run finishes', async () => {
    const stuck = '#!/bin/sh\ncase $* in */var/lib/etcd*) exec sleep 4321 ;; esac\nexec /bin/mkdir "$@"\n';
    await putFile(lab(), 'node1', MKDIR, stuck);
    await lab().output('node1', `chmod +x ${MKDIR}`);
    const outcome = await tsprovJson(applyEtcd(lab()));
    assert.match(outcome.progress, /node1: waiting for the task ".*data folder"/);
    assert.deepEqual(blamed(outcome), ['host-unresponsive node1']);
    assert.match(textOf(outcome, 'host-unresponsive'), /data folder" made no progress for \d+ s/);
    await lab().output('node1', `! pgrep -x sleep && rm ${MKDIR}`);
    await mustSucceed(applyEtcd(lab()));
  });
});
