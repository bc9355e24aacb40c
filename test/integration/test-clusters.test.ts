// The `lab run` commands of the manual, in a project whose `npm test` uses what it is given.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packFolder } from '../../src/lab/artifacts/archives.js';
import { fillBusybox } from '../../src/lab/artifacts/kubernetes.js';
import { awaitProgress, engineTraits, tolerate, type Engine } from '../../src/lab/engine.js';
import { ensureEngine } from '../../src/lab/ensure-engine.js';
import { chooseRoute } from '../../src/lab/route.js';
import { commandsFor } from '../docs/places.js';
import { mustRun, readersEnvironment } from '../docs/shell.js';
import { firstBuildTimeoutMs, requireKubernetesLane } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

/** In the place of the manual's `app:test`, which the engine may hold for someone. */
const IMAGE = `tsprov-test-app:${process.pid}`;

const PROJECT_TEST = `set -e
echo "inventory $ANSIBLE_INVENTORY"
for endpoint in $(echo "$ETCDCTL_ENDPOINTS" | tr , ' '); do
  curl -sS --noproxy '*' --cacert "$ETCDCTL_CACERT" --cert "$ETCDCTL_CERT" --key "$ETCDCTL_KEY" "$endpoint/health"
  echo
done
[ "$KUBECONFIG" != /dev/null ] || exit 0

kubectl get nodes
kubectl get storageclasses
# No pod is admitted before its account exists.
for try in $(seq 60); do kubectl get serviceaccount default && break; sleep 1; done
for node in node1 node2 node3; do
  kubectl run "on-$node" --image ${IMAGE} --image-pull-policy Never --restart Never \\
    --overrides '{"spec": {"nodeName": "'$node'"}}' --command -- /bin/cat /greeting
done
kubectl wait pod --all --for 'jsonpath={.status.phase}=Succeeded' --timeout 90s || { kubectl describe pods; exit 1; }
for node in node1 node2 node3; do kubectl logs "on-$node"; done
`;

describe('lab run', function () {
  this.timeout(firstBuildTimeoutMs);
  const cwd = scratchFiles({ 'package.json': '{"scripts": {"test": "sh test.sh"}}', 'test.sh': PROJECT_TEST });
  let engine: Engine | undefined;

  before(() => requireKubernetesLane());
  before("make an image that only this machine's engine has", async () => {
    engine = await ensureEngine(await chooseRoute({}), {});
    const { architecture } = await engineTraits(engine);
    const [root, scratch] = [scratchFiles({ greeting: 'hello from the image\n' }), scratchFiles({})];
    await fillBusybox(root, { dir: scratch, scratch, architecture });
    await packFolder(root, join(scratch, 'root.tar'), {});
    await awaitProgress(
      engine,
      `import ${IMAGE}`,
      await engine.importImage(join(scratch, 'root.tar'), { repo: IMAGE }),
    );
  });
  after(() => engine?.getImage(IMAGE).remove().catch(tolerate(404)));

  for (const { text, source } of commandsFor('labRun')) {
    it(`${text} (${source})`, async () => {
      const env = readersEnvironment({ KUBECACHEDIR: join(cwd, 'cache') });
      const output = await mustRun(text.replace('app:test', IMAGE), { cwd, env });
      const count = (pattern: RegExp) => output.match(pattern)?.length ?? 0;
      const nodes = text.includes('--etcd-only') ? 0 : 3;
      assert.deepEqual(
        [count(/"health":"true"/g), count(/^node\d +Ready/gm), count(/^hello from the image$/gm)],
        [3, nodes, nodes],
        output,
      );
      const hasClass = nodes > 0 && (await chooseRoute({})) === 'publishers';
      assert.equal(count(/^local-path \(default\)/gm), Number(hasClass), output);

      const dir = dirname(/^inventory (\/.*)$/m.exec(output)![1]!);
      assert.ok(!existsSync(dir));
      assert.match((await tsprov(['lab', 'down', '--dir', dir])).stdout, /^No hosts/);
    });
  }
});
