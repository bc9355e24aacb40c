import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ArtifactStore } from '../../../src/cluster/supply/artifacts/store.js';
import { FindingsError } from '../../../src/core/errors.js';
import type { ActivityEvent } from '../../../src/core/events.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { artifactWith, program, Publisher, sha256, tarball } from './publisher.js';

function problem(code: string, text: RegExp) {
  return (error: unknown) => {
    assert.ok(error instanceof FindingsError, String(error));
    assert.equal(error.findings[0]!.code, code);
    assert.match(`${error.message} ${error.findings[0]!.fix}`, text);
    return true;
  };
}

describe('the artifact store', () => {
  const kubeadmPath = '/release/v1.36.4/bin/linux/amd64/kubeadm';
  const kubeadm = program('kubeadm'.repeat(1000));
  let publisher: Publisher;
  let cacheDir: string;
  let events: ActivityEvent[];

  beforeEach(async () => {
    publisher = await new Publisher().start();
    publisher.files.set(kubeadmPath, kubeadm);
    cacheDir = scratchFiles({});
    events = [];
  });
  afterEach(() => publisher.stop());

  const store = (signal?: AbortSignal) => new ArtifactStore({ cacheDir, signal, emit: (event) => events.push(event) });
  const mirrors = () => ({ dl_k8s_io_url: publisher.url, github_url: publisher.url });
  const summedKubeadm = (variables = {}) =>
    artifactWith('kubeadm', { ...mirrors(), kubeadm_binary_checksum: sha256(kubeadm), ...variables });
  const cacheEntries = () => readdirSync(join(cacheDir, 'artifacts'));

  it('follows the redirect, reports progress, and downloads once for all who ask', async () => {
    const [first, second] = [store(), store()];
    const paths = await Promise.all([first, first, second].map((each) => each.fetch(summedKubeadm())));
    for (const path of paths) assert.deepEqual(readFileSync(path), kubeadm);
    assert.equal(publisher.requests.length, 1);
    const lastTransfer = events.findLast(({ type }) => type === 'transfer');
    assert.deepEqual(lastTransfer, { type: 'transfer', name: 'kubeadm', bytes: kubeadm.length, total: kubeadm.length });
  });

  it('refuses a file that differs from the pinned sum, and keeps nothing of it', async () => {
    const expected = problem(
      'artifact-unavailable',
      new RegExp(`${sha256(kubeadm)}, not 10d0.*kubeadm_binary_checksum`),
    );
    await assert.rejects(store().fetch(artifactWith('kubeadm', mirrors())), expected);
    assert.deepEqual(cacheEntries(), []);
  });

  describe('with a version that is not pinned', () => {
    const releases = [
      {
        name: 'kubelet',
        path: '/release/v9.1.0/bin/linux/amd64/kubelet',
        list: 'kubelet.sha256',
        programs: ['kubelet'],
      },
      {
        name: 'runc',
        path: '/opencontainers/runc/releases/download/v9.1.0/runc.amd64',
        list: 'runc.sha256sum',
        programs: ['runc'],
      },
      {
        name: 'etcd',
        path: '/etcd-io/etcd/releases/download/v9.1.0/etcd-v9.1.0-linux-amd64.tar.gz',
        list: 'SHA256SUMS',
        folder: 'etcd-v9.1.0-linux-amd64',
        programs: ['etcd', 'etcdctl', 'etcdutl'],
        others: ['README.md', 'Documentation/etcd'],
      },
      {
        name: 'containerd',
        path: '/containerd/containerd/releases/download/v9.1.0/containerd-9.1.0-linux-amd64.tar.gz',
        list: 'containerd-9.1.0-linux-amd64.tar.gz.sha256sum',
        folder: 'bin',
        programs: ['containerd', 'containerd-shim-runc-v2', 'ctr'],
        others: ['containerd-stress'],
      },
      {
        name: 'cni',
        path: '/containernetworking/plugins/releases/download/v9.1.0/cni-plugins-linux-amd64-v9.1.0.tgz',
        list: 'cni-plugins-linux-amd64-v9.1.0.tgz.sha256',
        folder: '.',
        programs: ['bridge', 'host-local'],
        others: ['LICENSE', 'README.md'],
      },
    ] as const;

    for (const release of releases) {
      it(`checks ${release.name} against its checksum file, gives its programs, and then works offline`, async () => {
        const { name, path, list, programs } = release;
        let content = program(name);
        if ('folder' in release) {
          const files = [...programs, ...release.others].map((file) => [`${release.folder}/${file}`, program(file)]);
          content = tarball(Object.fromEntries(files), { members: [release.folder] });
        }
        publisher.files
          .set(path, content)
          .set(`${dirname(path)}/${list}`, `${sha256(content)}  ${path.split('/').at(-1)}\n`);
        const artifact = artifactWith(name, { ...mirrors(), kube_version: '9.1.0', [`${name}_version`]: '9.1.0' });

        const files = await store().files(artifact);
        assert.deepEqual(
          files.map((file) => [file.name, file.sha256, file.size, readFileSync(file.path)]),
          programs.map((file) => [file, sha256(program(file)), program(file).length, program(file)]),
        );
        assert.ok(events.some((event) => event.type === 'notice' && event.message.endsWith(list)));
        await publisher.stop();
        assert.deepEqual(await store().files(artifact), files);
      });
    }

    it('does not remember a page that came in place of the checksum file', async () => {
      const path = kubeadmPath.replace('1.36.4', '9.1.0');
      const artifact = artifactWith('kubeadm', { ...mirrors(), kube_version: '9.1.0' });
      publisher.files.set(path, kubeadm).set(`${path}.sha256`, '<html>Sign in</html>');
      await assert.rejects(store().fetch(artifact), problem('artifact-unavailable', /has no sum for kubeadm/));
      publisher.files.set(`${path}.sha256`, sha256(kubeadm));
      assert.deepEqual(readFileSync(await store().fetch(artifact)), kubeadm);
    });

    it('refuses a checksum file past the size limit', async () => {
      publisher.files.set(`${kubeadmPath.replace('1.36.4', '9.1.0')}.sha256`, Buffer.alloc(17 << 20));
      const fetching = store().fetch(artifactWith('kubeadm', { ...mirrors(), kube_version: '9.1.0' }));
      await assert.rejects(fetching, problem('artifact-unavailable', /limit of 16 MiB/));
    });

    it('warns that a manifest cannot be checked, and names its sum', async () => {
      publisher.files.set('/flannel.yml', 'kind: List\n');
      const variables = { flannel_version: '9.1.0', tsprov_flannel_manifest_url: `${publisher.url}/flannel.yml` };
      assert.equal(readFileSync(await store().fetch(artifactWith('flannel', variables)), 'utf8'), 'kind: List\n');
      assert.ok(events.some((event) => event.type === 'warning' && event.message.includes(sha256('kind: List\n'))));
      assert.equal(publisher.requests.length, 1);
    });
  });

  describe('when a transfer goes wrong', () => {
    const leavePartial = (content: Buffer) => {
      mkdirSync(join(cacheDir, 'artifacts'));
      writeFileSync(join(cacheDir, 'artifacts', `${sha256(kubeadm)}.part`), content);
    };

    it('asks again for as long as a rate limit says to', async () => {
      for (let count = 0; count < 5; count++)
        publisher.faults.push((_, response) => response.writeHead(429, { 'retry-after': '0' }).end());
      assert.deepEqual(readFileSync(await store().fetch(summedKubeadm())), kubeadm);
    });

    it('gives up at once on a pause of hours, and names it', async () => {
      publisher.faults.push((_, response) => response.writeHead(429, { 'retry-after': '21600' }).end());
      await assert.rejects(store().fetch(summedKubeadm()), /answered 429, and asks for a pause of 21600 s/);
    });

    it('resumes after a server error and a cut connection', async () => {
      publisher.faults.push(
        (_, response) => response.writeHead(503).end(),
        (_, response) => {
          response.writeHead(200, { 'content-length': kubeadm.length }).write(kubeadm.subarray(0, 3000));
          const cut = setInterval(() => {
            if (readFileSync(join(cacheDir, 'artifacts', `${sha256(kubeadm)}.part`), { flag: 'a+' }).length === 0)
              return;
            clearInterval(cut);
            response.destroy();
          }, 10);
        },
      );
      assert.deepEqual(readFileSync(await store().fetch(summedKubeadm())), kubeadm);
      assert.deepEqual(
        publisher.requests.map(({ range }) => range),
        [undefined, undefined, 'bytes=3000-'],
      );
    });

    for (const [what, partial] of [
      ['half a file', kubeadm.subarray(0, 100)],
      ['the whole file', kubeadm],
      ['rubbish', Buffer.from('rubbish')],
    ] as const) {
      it(`finishes after a killed process left ${what}`, async () => {
        leavePartial(partial);
        assert.deepEqual(readFileSync(await store().fetch(summedKubeadm())), kubeadm);
        assert.deepEqual(cacheEntries(), [sha256(kubeadm)]);
      });
    }

    it('starts again where the server ignores ranges', async () => {
      leavePartial(kubeadm.subarray(0, 100));
      publisher.faults.push((_, response) => response.end(kubeadm));
      assert.deepEqual(readFileSync(await store().fetch(summedKubeadm())), kubeadm);
      assert.equal(publisher.requests.length, 1);
    });

    it('stops on a signal and leaves nothing', async () => {
      const abort = new AbortController();
      publisher.faults.push((_, response) => response.write(kubeadm.subarray(0, 100), () => abort.abort()));
      await assert.rejects(store(abort.signal).fetch(summedKubeadm()), { name: 'AbortError' });
      assert.deepEqual(cacheEntries(), []);
    });

    it('names a missing file and a refused connection', async () => {
      const missing = store().fetch(summedKubeadm({ kube_version: '9.1.0' }));
      await assert.rejects(missing, problem('artifact-unavailable', /v9\.1\.0.*answered 404.*kube_version/));
      await publisher.stop();
      await assert.rejects(store().fetch(summedKubeadm()), problem('artifact-unavailable', /ECONNREFUSED/));
    });

    it('names a cache that cannot be written', async () => {
      writeFileSync(join(cacheDir, 'artifacts'), '');
      await assert.rejects(store().fetch(summedKubeadm()), problem('artifact-unavailable', /TSPROV_CACHE_DIR/));
    });
  });

  it("sends a URL's password, and never shows it", async () => {
    const withLogin = { dl_k8s_io_url: publisher.url.replace('//', '//me:s3%40cret@') };
    await assert.rejects(store().fetch(summedKubeadm({ ...withLogin, kube_version: '9.1.0' })), /^(?!.*cret).*404/);
    await store().fetch(summedKubeadm(withLogin));
    assert.equal(publisher.requests[0]!.authorization, `Basic ${btoa('me:s3@cret')}`);
  });

  it('goes through http_proxy, except for no_proxy', async () => {
    const closed = await new Publisher().start();
    await closed.stop();
    const artifact = summedKubeadm({ dl_k8s_io_url: closed.url });
    const environment = process.env;
    try {
      process.env = { ...environment, http_proxy: publisher.url, no_proxy: '127.0.0.1' };
      await assert.rejects(store().fetch(artifact), /ECONNREFUSED/);
      process.env.no_proxy = '';
      assert.deepEqual(readFileSync(await store().fetch(artifact)), kubeadm);
    } finally {
      process.env = environment;
    }
  });

  it('refuses a program for another processor, cached or not', async () => {
    const artifact = { ...summedKubeadm(), architecture: 'arm64' as const };
    const expected = problem('arch-mismatch', /built for amd64, but the host is arm64/);
    await assert.rejects(store().files(artifact), expected);
    await assert.rejects(store().files(artifact), expected);
    await assert.rejects(store().fetch(artifact), expected);
  });

  it('refuses an archive with other contents', async () => {
    const content = tarball({ 'docs/README': 'no programs' });
    publisher.files.set('/etcd.tgz', content);
    const variables = { etcd_download_url: `${publisher.url}/etcd.tgz`, etcd_binary_checksum: sha256(content) };
    await assert.rejects(
      store().files(artifactWith('etcd', variables)),
      problem('artifact-unavailable', /no programs/),
    );
  });

  it('mends a cache whose files were damaged or deleted', async () => {
    const [file] = await store().files(summedKubeadm());
    for (const damage of [() => writeFileSync(file!.path, 'damaged'), () => rmSync(file!.path)]) {
      damage();
      assert.deepEqual(await store().files(summedKubeadm()), [file]);
      assert.deepEqual(readFileSync(file!.path), kubeadm);
    }
  });

  describe('with a local folder', () => {
    const path = `my files/dl.k8s.io${kubeadmPath}`;
    const from = (files: Record<string, Buffer | string>) =>
      artifactWith('kubeadm', { tsprov_artifacts_dir: join(scratchFiles(files), 'my files') });

    it('goes by the checksum file beside the file', async () => {
      const artifact = from({ [path]: kubeadm, [`${path}.sha256`]: sha256(kubeadm) });
      assert.deepEqual(readFileSync(await store().fetch(artifact)), kubeadm);
    });

    it('goes by the pinned sum where there is none', async () => {
      await assert.rejects(store().fetch(from({ [path]: kubeadm })), problem('artifact-unavailable', /not 10d0/));
    });

    it('names the file that it lacks', async () => {
      await assert.rejects(
        store().fetch(from({})),
        problem('artifact-unavailable', /amd64\/kubeadm: there is no such/),
      );
    });
  });
});
