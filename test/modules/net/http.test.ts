import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { useLocalHost } from '../support/run-module.js';
import { needProgram } from '../../support/programs.js';

const SHA256 = createHash('sha256').update('payload').digest('hex');

async function serve(request, response) {
  const { url, method, headers } = request;
  const reply = (status: number, fields = {}, body?) => response.writeHead(status, fields).end(body);
  if (url === '/file') return headers['if-modified-since'] ? reply(304) : reply(200, {}, 'payload');
  if (url === '/sums') return reply(200, {}, `00 other\n${SHA256} *file\n`);
  if (url === '/zipped')
    return reply(
      200,
      { 'content-encoding': 'gzip', 'content-disposition': 'attachment; filename="../n.txt"' },
      gzipSync('payload'),
    );
  if (url === '/moved') return reply(302, { location: '/echo', 'set-cookie': 'id=7; Path=/' });
  if (url === '/cut') return response.writeHead(200, { 'content-length': 99 }).write('pay', () => response.destroy());
  if (url === '/silent') return undefined;
  if (url === '/private' && !headers.authorization) return reply(401, { 'www-authenticate': 'Basic realm="r"' });
  if (url === '/none') return reply(404);
  const echo = { url, method, headers, body: await text(request) };
  return reply(200, { 'content-type': 'application/json', 'x-a-b': 'c', ansible_facts: 'x' }, JSON.stringify(echo));
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

describe('get_url and uri', () => {
  const local = useLocalHost();
  const server = createServer((request, response) => void serve(request, response));
  let base: string;
  before(async () => void (base = `http://${await listen(server)}`));
  after(() => server.close().closeAllConnections());

  it('show a client certificate to a server that asks for one', async () => {
    await needProgram('openssl');
    execSync('openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=client', {
      cwd: local.folder,
      stdio: 'ignore',
    });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(`${local.folder}/${name}`));
    const secure = createSecureServer({ key, cert, ca: cert, requestCert: true }, (_request, response) =>
      response.end(),
    );
    const args = { url: `https://${await listen(secure)}/`, validate_certs: false };
    const statuses = [];
    for (const more of [{}, { client_cert: `${local.folder}/cert`, client_key: `${local.folder}/key` }]) {
      statuses.push((await local.run('uri', { ...args, ...more })).status);
    }
    secure.close().closeAllConnections();
    assert.deepEqual(statuses, [-1, 200]);
  });

  it('download once, and again only when forced and different', async () => {
    const args = { url: `${base}/file`, dest: `${local.folder}/f`, mode: '0600' };
    const outcomes = [];
    for (const more of [{}, {}, { force: true }, { checksum: `sha256:${base}/sums` }]) {
      const { changed, status_code, mode } = await local.run('get_url', { ...args, ...more });
      outcomes.push([changed, status_code, mode]);
    }
    assert.deepEqual(outcomes, [
      [true, 200, '0600'],
      [false, 304, '0600'],
      [false, 200, '0600'],
      [false, undefined, '0600'],
    ]);
    assert.equal(readFileSync(args.dest, 'utf8'), 'payload');
  });

  it('take the name that the server offers, inside the folder', async () => {
    await local.run('get_url', { url: `${base}/zipped`, dest: local.folder });
    assert.equal(readFileSync(`${local.folder}/n.txt`, 'utf8'), 'payload');
  });

  for (const [path, more, message] of [
    ['file', { checksum: 'sha1:00' }, /did not match 00/],
    ['none', {}, /Request failed/],
    ['file', { tmp_dest: '/dev/null' }, /is not a directory/],
    ['cut', {}, /broke off/],
    ['silent', { timeout: 1 }, /timed out/],
  ] as const) {
    it(`write nothing after ${message.source}`, async () => {
      const dest = `${local.folder}/f`;
      assert.match((await local.run('get_url', { url: `${base}/${path}`, dest, ...more })).msg, message);
      assert.equal(existsSync(dest), false);
    });
  }

  it('send bodies and return the reply', async () => {
    const post = (body_format: string) =>
      local.run('uri', { url: `${base}/echo`, method: 'POST', body: { a: [1, 'b c'] }, body_format });
    const { json, changed, x_a_b, ansible_facts } = await post('json');
    assert.deepEqual([json.body, json.headers['content-type']], ['{"a": [1, "b c"]}', 'application/json']);
    assert.deepEqual([changed, x_a_b, ansible_facts], [false, 'c', undefined]);
    assert.equal((await post('form-urlencoded')).json.body, 'a=1&a=b+c');
  });

  it('follow a redirect with its cookie, but not for a POST', async () => {
    const { redirected, json, url } = await local.run('uri', { url: `${base}/moved` });
    assert.deepEqual([redirected, json.headers.cookie, url], [true, 'id=7', `${base}/echo`]);
    const { msg, location } = await local.run('uri', { url: `${base}/moved`, method: 'POST' });
    assert.deepEqual([msg, location], ['Status code was 302 and not [200]: HTTP Error 302: Found', `${base}/echo`]);
  });

  it('log in only when asked to', async () => {
    const sent = async (path: string) =>
      (await local.run('uri', { url: base + path, url_username: 'u', url_password: 'p' })).json.headers.authorization;
    assert.deepEqual([await sent('/echo'), await sent('/private')], [undefined, 'Basic dTpw']);
  });

  it('report a refused connection as status -1', async () => {
    const closed = createServer();
    const address = await listen(closed);
    closed.close();
    assert.deepEqual((await local.run('uri', { url: `http://${address}/`, status_code: [-1] })).status, -1);
  });
});

describe("uri through the host's proxy", () => {
  const environment = { http_proxy: '', https_proxy: '' };
  const proxy = createServer((request, response) => void serve(request, response));
  const tunnels: string[] = [];
  before(async () => void (environment.http_proxy = environment.https_proxy = await listen(proxy)));
  after(() => proxy.close().closeAllConnections());
  const local = useLocalHost({ environment });
  proxy.on('connect', ({ url }, socket) => {
    tunnels.push(url!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(url!.split(':')[1]), '127.0.0.1');
    for (const stream of [socket, onward]) stream.on('error', () => stream.destroy());
    socket.pipe(onward).pipe(socket);
  });

  it('asks the proxy for the whole URL', async () => {
    const url = `http://${environment.http_proxy}/a?b`;
    assert.equal((await local.run('uri', { url })).json.url, url);
    assert.equal((await local.run('uri', { url, use_proxy: false })).json.url, '/a?b');
  });

  it('tunnels TLS and checks the certificate', async () => {
    await needProgram('openssl');
    const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execSync(`openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert ${subject}`, {
      cwd: local.folder,
      stdio: 'ignore',
    });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(`${local.folder}/${name}`));
    const server = createSecureServer({ key, cert }, (request, response) => void serve(request, response));
    const address = await listen(server);
    const statuses = [];
    for (const more of [{}, { validate_certs: false }, { ca_path: `${local.folder}/cert` }]) {
      statuses.push((await local.run('uri', { url: `https://${address}/`, ...more })).status);
    }
    server.close().closeAllConnections();
    assert.deepEqual(
      [statuses, tunnels],
      [
        [-1, 200, 200],
        [address, address, address],
      ],
    );
  });
});
