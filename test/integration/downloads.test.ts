import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { artifactFor } from '../../src/cluster/spec/versions/catalog.js';
import { ArtifactStore } from '../../src/cluster/supply/artifacts/store.js';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { useOperator } from '../support/day-two.js';
import { labVariable } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { serve } from '../support/registry.js';
import { bytesOverSsh } from '../support/ssh-bytes.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('the way of a program to a host', function () {
  this.timeout(120_000);
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  const operator = useOperator(lab);
  const PASSWORD = 'never-in-a-list';
  const FEW_BYTES = 500_000;
  let mirror, archive, compressed, variables;
  let forHost: 'serve' | 'refuse' | 'spoil' | 'stall' | 'crawl';
  let processLists: string[];

  before(async () => {
    const { architecture } = await engineTraits(await connectEngine());
    const artifact = artifactFor('etcd', { architecture }, labVariable(lab(), 'node1'));
    const store = new ArtifactStore();
    archive = readFileSync(fileURLToPath(artifact.url));
    compressed = (await store.files(artifact)).reduce((sum, { path }) => sum + gzipSync(readFileSync(path)).length, 0);
    mirror = await serve(({ socket, headers }, response) => {
      if (atob(headers.authorization?.slice(6) ?? '') !== `ops:${PASSWORD}`) return void response.writeHead(401).end();
      if (socket.remoteAddress !== lab().host('node1').address) return void response.end(archive);
      processLists.push(
        String(execFileSync('docker', ['top', lab().host('node1').container, '-ww', '-eo', 'pid,args'])),
      );
      if (forHost === 'refuse') response.writeHead(403).end();
      else if (forHost === 'crawl') {
        const drip = setInterval(() => response.write(Buffer.alloc(1000)), 100);
        response.on('close', () => clearInterval(drip));
      } else if (forHost !== 'stall') response.end(forHost === 'serve' ? archive : archive.subarray(1));
    }, lab().gateway);
    const url = `${mirror.url.replace('//', `//ops:${PASSWORD}@`)}/etcd.tar.gz`;
    variables = { etcd_download_url: url, etcd_binary_checksum: await store.sha256(artifact) };
  });
  after(() => mirror?.stop());

  async function prepare(answer: typeof forHost, more = {}) {
    [forHost, processLists] = [answer, []];
    operator().set('mirror', { ...variables, ...more });
    await lab().output('node1', 'rm -f /usr/local/bin/etcd* /usr/local/bin/.etcd*');
  }

  async function install(answer: typeof forHost, more = {}) {
    await prepare(answer, more);
    let progress = '';
    const bytes = await bytesOverSsh(
      lab(),
      'node1',
      async () => ({ progress } = await mustSucceed(operator().apply())),
    );
    assert.equal(
      await lab().output('node1', 'etcdutl version >/dev/null && LC_ALL=C ls -A /usr/local/bin | xargs'),
      '.etcd.tsprov .etcdctl.tsprov .etcdutl.tsprov etcd etcdctl etcdctl.sh etcdutl',
    );
    assert.ok(!progress.includes(PASSWORD));
    return { bytes, progress };
  }

  it('passes the controller by where the host reaches the URL, with no login in a process list', async () => {
    const { bytes } = await install('serve');
    assert.ok(bytes < FEW_BYTES, `${bytes} bytes`);
    assert.match(processLists.join(), /curl/);
    assert.ok(!processLists.join().includes(PASSWORD));
    await operator().assertSettled();
  });

  for (const [answer, cause] of [
    ['refuse', /answers 403/],
    ['spoil', /another SHA-256/],
    ['stall', /too slow/],
    ['crawl', /too slow/],
  ] as const)
    it(`is through the controller, compressed, if the server's way with the host is to ${answer}`, async () => {
      const { bytes, progress } = await install(answer);
      assert.match(progress, cause);
      assert.ok(bytes > FEW_BYTES && bytes < compressed * 1.02 + FEW_BYTES, `${bytes} bytes for ${compressed}`);
    });

  it('is what tsprov_download_on says', async () => {
    await install('serve', { tsprov_download_on: 'controller' });
    assert.deepEqual(processLists, []);
    await prepare('refuse', { tsprov_download_on: 'host' });
    const outcome = await tsprovJson(operator().apply());
    assert.deepEqual(blamed(outcome), ['transfer-failed node1']);
    assert.match(outcome.findings[0]!.message, /node1 cannot fetch http:..[\d.:]+.etcd.tar.gz: the server answers 403/);
    assert.equal(await lab().output('node1', 'ls -A /usr/local/bin'), '');
  });
});
