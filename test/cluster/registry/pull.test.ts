import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request as forward } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { pullImage } from '../../../src/cluster/supply/registry/pull.js';
import { parseImage } from '../../../src/cluster/supply/registry/reference.js';
import { LOGIN, pushImage, serve, startRegistry, type Registry } from '../../support/registry.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { sha256 } from '../artifacts/publisher.js';

describe('pulling from a real registry', function () {
  this.timeout(300_000);
  let registry: Registry;
  let app, cacheDir: string;
  const stops = [];
  const started = async (starting) => {
    const server = await starting;
    stops.push(server.stop);
    return server;
  };
  before(async () => {
    registry = await started(startRegistry());
    app = await pushImage(registry, 'team/app:1', ['arm64', 'amd64']);
  });
  after(() => Promise.all(stops.map((stop) => stop())));
  beforeEach(() => (cacheDir = scratchFiles({})));

  /** Every name leads to `server`, so that nothing is asked outside this machine. */
  function pull(
    image: string,
    { server = registry.url, mirrors = [], logins = [], architecture = 'amd64', signal } = {},
  ) {
    const plain = { capabilities: ['pull', 'resolve'], skipVerify: false, more: {}, header: {} };
    const entry = { prefix: '_default', server, mirrors: mirrors.map((mirror) => ({ ...plain, ...mirror })) };
    const settings = { containerd_registry_auth: logins, containerd_registries_mirrors: [entry] };
    return pullImage(parseImage(image), architecture, settings, { cacheDir, signal });
  }
  const layerOf = ({ blobs, manifest }) => readFileSync(blobs.get(manifest.layers[0].digest));
  const refusal = (pattern: RegExp) => (error) => {
    assert.equal(error.findings[0].code, 'image-unavailable');
    assert.match(`${error.findings[0].evidence.join('\n')} ${error.findings[0].fix}`, pattern);
    return true;
  };
  const leftovers = () => readdirSync(join(cacheDir, 'blobs')).filter((name) => name.includes('.'));
  const isLayer = ({ url }) => url.includes(sha256(app.layers.amd64));

  /** The registry behind a server that may answer in its place. */
  const front = (intercept) =>
    started(
      serve((request, response) => {
        if (intercept(request, response)) return;
        const { pathname } = new URL(request.url!, registry.url);
        const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
        forward(registry.url + pathname, { headers: request.headers }, relay).end();
      }),
    );

  for (const style of ['oci', 'docker'] as const) {
    it(`picks the processor's build from an index, by tag and by digest: ${style}`, async () => {
      const { digest, layers } = await pushImage(registry, `${style}/both:1`, ['amd64', 'arm64'], style);
      assert.deepEqual(layerOf(await pull(`quay.io/${style}/both:1`)), layers.amd64);
      const pinned = await pull(`quay.io/${style}/both:gone@${digest}`, { architecture: 'arm64' });
      assert.deepEqual([pinned.name, layerOf(pinned)], [`quay.io/${style}/both@${digest}`, layers.arm64]);
    });
  }

  it('asks a registry on loopback without TLS too', async () => {
    const settings = { containerd_registry_auth: [], containerd_registries_mirrors: [] };
    const image = await pullImage(parseImage(`${registry.host}/team/app:1`), 'amd64', settings, { cacheDir });
    assert.deepEqual(layerOf(image), app.layers.amd64);
  });

  it('outlasts a rate limit on manifests and layers, and names one that lasts for hours', async () => {
    const refusals = new Map<string, number>();
    const brief = await front(({ url }, response) => {
      refusals.set(url, (refusals.get(url) ?? 0) + 1);
      return refusals.get(url)! <= 4 && response.writeHead(429, { 'retry-after': '0' }).end();
    });
    assert.deepEqual(layerOf(await pull('quay.io/team/app:1', { server: brief.url })), app.layers.amd64);
    const lasting = await front((_, response) => response.writeHead(429, { 'retry-after': '21600' }).end());
    await assert.rejects(
      pull('quay.io/team/app:1', { server: lasting.url }),
      refusal(/pause of 21600 s Try again later/),
    );
  });

  it('refuses a missing tag, and an image without that processor', async () => {
    await pushImage(registry, 'team/one:1', ['arm64']);
    await pushImage(registry, 'team/two:1', ['arm64', 's390x']);
    await assert.rejects(pull('team/one:2'), refusal(/answered 404/));
    await assert.rejects(pull('team/one:1'), refusal(/built for linux\/arm64/));
    await assert.rejects(pull('team/two:1'), refusal(/no build for linux\/amd64/));
  });

  for (const kind of ['basic', 'bearer'] as const) {
    it(`logs in, and names a missing or wrong login: ${kind}`, async () => {
      const { url: server, host } = await started(startRegistry(kind, registry.storage));
      const wrong = [[], [{ registry: host, ...LOGIN, password: 'no' }], [{ registry: 'quay.io', ...LOGIN }]];
      for (const logins of wrong)
        await assert.rejects(pull('team/app:1', { server, logins }), refusal(/401.*containerd_registry_auth/));
      const auth = Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64');
      for (const login of [LOGIN, { auth }]) {
        const image = await pull('team/app:1', { server, logins: [{ registry: host, ...login }] });
        assert.deepEqual(layerOf(image), app.layers.amd64);
      }
    });
  }

  it('gets a token without a login', async () => {
    const { layers } = await pushImage(registry, 'public/app:1');
    const { url: server } = await started(startRegistry('bearer', registry.storage));
    assert.deepEqual(layerOf(await pull('public/app:1', { server })), layers.amd64);
  });

  it('goes past a mirror that lacks it, and accepts an unknown certificate only with skip_verify', async () => {
    const empty = await started(serve((_, response) => response.writeHead(404).end()));
    const { url: host } = await started(startRegistry('tls', registry.storage));
    const through = (skipVerify) =>
      pull('team/app:1', { server: empty.url, mirrors: [{ host: empty.url }, { host, skipVerify }] });
    await assert.rejects(through(false), refusal(/404\n.*self.signed certificate\n.*404/));
    assert.deepEqual(layerOf(await through(true)), app.layers.amd64);
  });

  it("gives neither the login nor a mirror's headers to the storage that it is redirected to", async () => {
    const seen = [];
    const storage = await front(({ headers }) => void seen.push([headers.authorization, headers['x-key']]));
    const { url: host } = await front((request, response) => {
      if (!request.headers.authorization || request.headers['x-key'] !== 'k')
        return response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
      return isLayer(request) && response.writeHead(307, { location: storage.url + request.url }).end();
    });
    const mirrors = [{ host, header: { 'X-Key': ['k'] } }];
    const image = await pull('team/app:1', { mirrors, logins: [{ registry: host, ...LOGIN }] });
    assert.deepEqual([layerOf(image), seen], [app.layers.amd64, [[undefined, undefined]]]);
  });

  it('resumes a layer after a cut connection, and after a killed process', async () => {
    const ranges = [];
    const { url: server } = await front((request, response) => {
      if (!isLayer(request) || ranges.push(request.headers.range) > 1) return false;
      response.writeHead(206, { 'content-length': app.layers.amd64.length - 1000 });
      response.write(app.layers.amd64.subarray(1000, 3000));
      return setTimeout(() => response.destroy(), 500);
    });
    mkdirSync(join(cacheDir, 'blobs'));
    writeFileSync(join(cacheDir, 'blobs', `${sha256(app.layers.amd64)}.part`), app.layers.amd64.subarray(0, 1000));
    assert.deepEqual(layerOf(await pull('team/app:1', { server })), app.layers.amd64);
    await pull('team/app:1', { server });
    assert.deepEqual([ranges, leftovers()], [['bytes=1000-', 'bytes=3000-'], []]);
  });

  it('refuses a layer or a manifest with another digest, and keeps nothing of it', async () => {
    const { url: server } = await front(
      (request, response) => (isLayer(request) || request.url.includes(app.digest)) && response.end('{}'),
    );
    await assert.rejects(pull('team/app:1', { server }), refusal(/the blob .* came with the digest/));
    await assert.rejects(pull(`team/app@${app.digest}`, { server }), refusal(/the manifest .* came with the digest/));
    assert.equal(readdirSync(join(cacheDir, 'blobs')).length, 1, 'only the configuration');
  });

  it('refuses a page, a digest that is a path, and an endless redirect', async () => {
    const answers = {
      'not JSON': (response) => response.end('<html>'),
      'not that of an OCI': (response) => response.end(JSON.stringify({ config: { digest: 'sha256:../x', size: 1 } })),
      'redirects more than': (response) => response.writeHead(302, { location: '/again' }).end(),
    };
    for (const [problem, answer] of Object.entries(answers)) {
      const { url: server } = await front((_, response) => answer(response));
      await assert.rejects(pull('team/app:1', { server }), refusal(new RegExp(problem)));
    }
  });

  it('stops on a signal and leaves no partial file', async () => {
    const abort = new AbortController();
    const { url: server } = await front(
      (request, response) => isLayer(request) && (response.write('half'), setTimeout(() => abort.abort(), 100)),
    );
    await assert.rejects(pull('team/app:1', { server, signal: abort.signal }), { name: 'AbortError' });
    assert.deepEqual(leftovers(), []);
  });

  it('goes through http_proxy, and tunnels TLS through https_proxy', async () => {
    const tls = await started(startRegistry('tls', registry.storage));
    const tunnels = [];
    const proxy = await front(() => false);
    proxy.server.on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const onward = connect(Number(tls.host.split(':')[1]), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, onward, socket, () => {});
    });
    const closed = await serve(() => {});
    closed.stop();
    const environment = process.env;
    try {
      process.env = { ...environment, http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: '' };
      assert.deepEqual(layerOf(await pull('team/app:1', { server: closed.url })), app.layers.amd64);
      await pull('team/app:1', { mirrors: [{ host: tls.url, skipVerify: true }] });
      assert.deepEqual(tunnels, [tls.host, tls.host]);
    } finally {
      process.env = environment;
    }
  });
});
