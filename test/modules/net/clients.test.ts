import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { needProgram } from '../../support/programs.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { useLocalHost } from '../support/run-module.js';

const TOOLS = 'sh cat chmod chown chgrp cp find grep gzip id md5sum mktemp mv rm sed sha1sum sha256sum stat tail uname';

/** The same tasks give the same results and requests, whichever client the host has. */
describe('get_url on a host', () => {
  const folder = scratchFiles({});
  const [bin, dest] = [join(folder, 'bin'), join(folder, 'dest')];
  const environment = { PATH: bin, HOME: folder, no_proxy: '127.0.0.1', http_proxy: '' };
  const urls = { plain: '', secure: '' };
  const servers = [];
  let requests: unknown[];

  function serve({ url, headers }, response) {
    const { authorization, cookie, 'x-key': key, 'user-agent': agent, 'proxy-authorization': proxy } = headers;
    requests.push({ url, authorization, cookie, key, agent, proxy });
    const reply = (status, fields = {}, body = '') =>
      response.writeHead(status, { ...fields, 'content-length': body.length }).end(body);
    if (url === '/moved') return reply(302, { location: '/file', 'set-cookie': 'id=7' });
    if (url === '/away') return reply(307, { location: 'http://localhost:1/file' });
    if (url === '/circle') return reply(301, { location: '/circle' });
    if (url === '/none') return reply(404, {}, 'no');
    if (url === '/empty') return reply(200);
    if (url === '/nothing') return reply(204);
    if (url === '/private' && !authorization) return reply(401, { 'www-authenticate': 'Basic realm="r"' });
    if (url === '/zipped')
      return reply(200, { 'content-encoding': 'gzip', 'content-disposition': 'filename="n"' }, gzipSync('payload'));
    return headers['if-modified-since'] ? reply(304) : reply(200, {}, 'payload');
  }

  before(async () => {
    for (const program of ['curl', 'wget', 'openssl']) await needProgram(program);
    const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execSync(`openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert ${subject}`, {
      cwd: folder,
      stdio: 'ignore',
    });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
    servers.push(createServer(serve), createSecureServer({ key, cert }, serve));
    for (const server of servers) await once(server.listen(0, '127.0.0.1'), 'listening');
    const [plain, secure] = servers.map((server) => `127.0.0.1:${server.address().port}`);
    Object.assign(urls, { plain: `http://${plain}`, secure: `https://${secure}` });
    environment.http_proxy = `http://me:word@${plain}`;
  });
  after(() => servers.forEach((server) => server.close().closeAllConnections()));
  const local = useLocalHost({ environment });

  async function outcomeWith(client: string | undefined, args, existing?: string) {
    for (const path of [bin, dest]) {
      rmSync(path, { recursive: true, force: true });
      mkdirSync(path);
    }
    for (const name of [...TOOLS.split(' '), ...(client ? [client] : [])])
      symlinkSync(String(execFileSync('which', [name])).trim(), join(bin, name));
    if (existing) writeFileSync(join(dest, 'f'), existing);
    requests = [];
    let dials = 0;
    const real = local.host();
    const through = { ...real, dial: (...where) => (dials++, real.dial(...where)) };
    const result = await local.run('get_url', { dest: join(dest, 'f'), ...args }, { through });
    assert.deepEqual(
      readdirSync(folder).filter((name) => name.startsWith('.tsprov')),
      [],
    );
    const files = readdirSync(dest).map((name) => [name, readFileSync(join(dest, name), 'latin1')]);
    return { dials, shown: { result: { ...result, elapsed: 0 }, files, requests } };
  }

  const login = { url_username: 'u', url_password: 'p"\\ $x' };
  for (const [name, path, more, message, { existing, isFetchedByHost = true } = {}] of [
    ['a file', 'plain/file', { headers: { 'X-Key': 'k', 'user-agent': 'mine' } }, /^OK \(7 bytes\)/],
    ['an empty file', 'plain/empty', {}, /^OK \(0 bytes\)/],
    ['an unmodified file', 'plain/file', {}, /304: Not Modified/, { existing: 'old' }],
    ['the same file', 'plain/file', { force: true }, /^OK/, { existing: 'payload' }],
    ['a wrong checksum', 'plain/file', { checksum: 'sha256:00' }, /did not match 00/, { existing: 'old' }],
    ['a missing file', 'plain/none', {}, /^Request failed$/],
    ['no content', 'plain/nothing', {}, /^Request failed$/],
    ['a compressed reply', 'plain/zipped', { dest }, /^OK/],
    ['a reply left compressed', 'plain/zipped', { decompress: false }, /^OK/],
    ['a redirect', 'plain/moved', { headers: { 'X-Key': 'k' }, unredirected_headers: ['x-key'] }, /^OK/],
    ['endless redirects', 'plain/circle', {}, /^Request failed$/],
    ['a redirect to another server, by proxy', 'plain/away', { ...login, force_basic_auth: true }, /^OK/],
    ['a login', 'plain/private', login, /^OK/],
    ['a missing login', 'plain/private', {}, /^Request failed$/],
    ['a folder to wait in', 'plain/file', { tmp_dest: dest }, /^OK/],
    ['an unchecked certificate', 'secure/file', { validate_certs: false }, /^OK/],
    ['an unknown certificate', 'secure/file', {}, /self.signed/, { isFetchedByHost: false }],
  ] as [string, string, object, RegExp, { existing?: string; isFetchedByHost?: boolean }?][]) {
    it(`treats ${name} alike with curl, wget and neither`, async () => {
      const args = { url: path.replace(/^\w+/, (kind) => urls[kind]), ...more };
      const expected = await outcomeWith(undefined, args, existing);
      assert.match(expected.shown.result.msg, message);
      assert.ok(expected.dials > 0);
      for (const client of ['curl', 'wget']) {
        const { dials, shown } = await outcomeWith(client, args, existing);
        assert.deepEqual([client, shown, dials === 0], [client, expected.shown, isFetchedByHost]);
      }
    });
  }

  it('removes what a killed run has left a day ago', async () => {
    const left = join(folder, '.tsprov-download-abcdef');
    execSync(`mkdir ${left} && touch ${left}/content && touch -d '2 days ago' ${left}`);
    await outcomeWith('curl', { url: `${urls.plain}/file` });
    assert.equal(existsSync(left), false);
  });
});
