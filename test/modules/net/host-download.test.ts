import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { downloadOnHost } from '../../../src/modules/support/http/host-download.js';

/** A host whose PATH has only the named client. */
function hostWith(folder: string, client: string | undefined) {
  const PATH = join(folder, `bin-${client}`);
  mkdirSync(PATH, { recursive: true });
  for (const name of ['sed', 'grep', 'mktemp', 'rm', ...(client ? [client] : [])])
    symlinkSync(String(execFileSync('which', [name])).trim(), join(PATH, name));
  return {
    run: (command, { stdin }) =>
      new Promise((resolve) => {
        const child = execFile('/bin/sh', ['-c', command.text], { env: { PATH } }, (error, stdout, stderr) =>
          resolve({ exitCode: error?.code ?? 0, stdout, stderr }),
        );
        child.stdin.on('error', () => {}).end(stdin);
      }),
  };
}

function processList(): string {
  return String(execFileSync('ps', ['-eww', '-o', 'args']));
}

describe('a download by the host', function () {
  this.timeout(20_000);
  const folder = mkdtempSync(join(tmpdir(), 'tsprov-test-'));
  let base, seen;
  const server = createServer((request, response) => {
    const path = request.url.replace(/\?.*/, '');
    if (path === '/file') return void response.end('content');
    if (path === '/moved') return void response.writeHead(302, { location: '/file' }).end();
    if (path === '/short')
      return void response.writeHead(200, { 'content-length': 99 }).write('a', () => request.destroy());
    if (path === '/silent') return;
    if (path !== '/private') return void response.writeHead(404).end('no');
    if (!request.headers.authorization) return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    seen = { headers: request.headers, processes: processList() };
    response.end('private');
  });
  before(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    base = `127.0.0.1:${server.address().port}`;
  });
  after(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });

  for (const client of ['curl', 'wget']) {
    describe(`with ${client}`, () => {
      const path = join(folder, `saved by ${client}`);
      let host;
      before(() => (host = hostWith(folder, client)));
      const get = (url, more = {}) =>
        downloadOnHost(host, { url: new URL(`http://${url}`), timeout: 5, followRedirects: true, ...more }, path);

      it('follows a redirect, or reports it', async () => {
        assert.equal((await get(`${base}/moved`)).kind, 'saved');
        assert.equal(readFileSync(path, 'utf8'), 'content');
        const { kind, status, headers } = await get(`${base}/moved`, { followRedirects: false });
        assert.deepEqual([kind, status, headers.get('location')], ['status', 302, ['/file']]);
      });

      it('tells a status from a failure to get a whole reply', async () => {
        const { kind, status, reason } = await get(`${base}/absent`);
        assert.deepEqual([kind, status, reason], ['status', 404, 'Not Found']);
        assert.equal((await get(`${base}/private`)).status, 401);
        const refused = await get('127.0.0.1:1/file');
        assert.deepEqual([refused.kind, refused.timedOut], ['unreachable', false]);
        assert.match(refused.cause, /connect/i);
        assert.equal((await get(`${base}/short`)).kind, 'unreachable');
        assert.equal((await get(`${base}/silent`, { timeout: 1 })).timedOut, true);
      });

      it('keeps secrets out of the process list and off the disk', async () => {
        const secret = `s${Math.random()}`;
        const headers = { 'X-Token': `${secret} "a\\b" #c` };
        assert.equal((await get(`me:${secret}@${base}/private?key=${secret}`, { headers })).kind, 'saved');
        assert.equal(seen.headers.authorization, `Basic ${btoa(`me:${secret}`)}`);
        assert.equal(seen.headers['x-token'], headers['X-Token']);
        assert.match(seen.processes, new RegExp(`^${client} .*saved by`, 'm'));
        assert.ok(!seen.processes.includes(secret));
        assert.deepEqual(
          readdirSync(folder).filter((name) => name.includes('.')),
          [],
        );
      });
    });
  }

  it('says when the host has neither program', async () => {
    const download = { url: new URL(`http://${base}/file`), timeout: 5, followRedirects: true };
    assert.deepEqual(await downloadOnHost(hostWith(folder, undefined), download, join(folder, 'x')), {
      kind: 'no-program',
    });
  });
});
