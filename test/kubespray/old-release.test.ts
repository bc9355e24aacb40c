// Half of the published inventories pin a release from 1.27 to 1.30.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { fileSha256 } from '../../src/cluster/supply/artifacts/sums.js';
import { labArtifacts } from '../../src/lab/artifacts/index.js';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { testImage } from '../../src/lab/index.js';
import { kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { printActivity } from '../support/lab-process.js';
import { useLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';
import { required } from './ansible.js';

describe('a cluster of Kubernetes 1.29', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 2, kubeVersion: '1.29.4' });
  const operator = useOperator(lab);
  const run = (...words: string[]) => kubectl(lab(), ...words);

  async function assertWorks(version: string) {
    assert.equal(await run('get', 'nodes', '-o', 'jsonpath={..kubeletVersion}'), `v${version} v${version}`);
    await run('rollout', 'status', 'deployment/app', '--timeout', '120s');
    const answer = await run('exec', 'deployment/app', '--', 'nslookup', 'kubernetes.default.svc.cluster.local');
    assert.match(answer, /10\.233\.0\.1\b/);
    await operator().assertSettled();
  }

  it('is built', async () => {
    // kubeadm needs crictl before 1.32, and no package has it.
    const crictl = required('TSPROV_TEST_CRICTL', 'a release archive of crictl');
    operator().set('crictl', {
      crictl_download_url: resolve(crictl),
      crictl_binary_checksum: await fileSha256(crictl),
    });
    operator().list({ etcd: [1], workers: [1, 2] });
    await mustSucceed(operator().apply());
    await run(
      'create',
      'deployment',
      'app',
      '--image',
      testImage,
      '--',
      'sh',
      '-c',
      'trap exit TERM; sleep 900 & wait',
    );
    await assertWorks('1.29.4');
  });

  it('is upgraded to 1.30', async () => {
    const { architecture } = await engineTraits(await connectEngine());
    const request = { architecture, kubernetes: true, kubeVersion: '1.30.3' };
    operator().set('versions', (await labArtifacts('packages', request, { emit: printActivity })).variables);
    await mustSucceed(operator().apply());
    await assertWorks('1.30.3');
  });
});
