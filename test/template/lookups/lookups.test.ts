import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { scratchFiles } from '../../support/scratch-files.js';
import { asJson } from '../recorded/templar.js';

const evaluate = (...args: Parameters<typeof asJson>) => JSON.parse(asJson(...args));

describe('the password lookup', () => {
  it('keeps a new password for its owner alone, and gives it again', () => {
    const folder = scratchFiles({});
    const password = evaluate("lookup('password', 'secrets/db length=30')", folder);
    assert.match(password, /^[\w.,:-]{30}$/);
    assert.deepEqual(readdirSync(join(folder, 'secrets')), ['db']);
    assert.equal(readFileSync(join(folder, 'secrets/db'), 'utf8'), `${password}\n`);
    assert.equal(statSync(join(folder, 'secrets/db')).mode & 0o777, 0o600);
    assert.equal(evaluate("lookup('password', 'secrets/db length=5')", folder), password);
  });

  it('adds a salt to a stored password, so that its hash stays the same', () => {
    const folder = scratchFiles({ db: 'kept\r\n' });
    const hash = evaluate("lookup('password', 'db encrypt=md5_crypt')", folder);
    assert.equal(readFileSync(join(folder, 'db'), 'utf8'), `kept salt=${hash.split('$')[2]}\n`);
    assert.equal(evaluate("lookup('password', 'db encrypt=md5_crypt')", folder), hash);
  });

  it('says where it could not save', () => {
    assert.throws(
      () => evaluate("lookup('password', 'file/db')", scratchFiles({ file: '' })),
      /cannot be saved in .*file\/db/,
    );
  });
});

describe('lookups that read', () => {
  it('never evaluate what they read', () => {
    const folder = scratchFiles({ 'a.txt': '{{ 6 * 7 }}' });
    assert.deepEqual(evaluate("[lookup('file', 'a.txt'), lookup('pipe', 'cat a.txt')]", folder), [
      '{{ 6 * 7 }}',
      '{{ 6 * 7 }}',
    ]);
  });

  it('carry bytes that are not text through to b64encode', () => {
    const bytes = Buffer.from([0xff, 0xc3, 0xa9, 0xed, 0xa0, 0x80, 0x01]);
    assert.equal(evaluate("lookup('file', 'a') | b64encode", scratchFiles({ a: bytes })), bytes.toString('base64'));
  });

  it('read tables saved with a byte-order mark and CRLF', () => {
    const folder = scratchFiles({ 'ansible.ini': '\ufeff[global]\r\na = é \r\n', 'ansible.csv': '\ufeffa\té\r\n' });
    assert.deepEqual(evaluate("[lookup('ini', 'a'), lookup('csvfile', 'a')]", folder), ['é', 'é']);
  });

  it('name the line of a broken INI file', () => {
    assert.throws(
      () => evaluate("lookup('ini', 'a')", scratchFiles({ 'ansible.ini': '[global]\noops\n' })),
      /line 2 of ansible\.ini/,
    );
  });
});

describe('the url lookup', () => {
  // The lookup blocks this thread, so the server has one of its own.
  const SERVER = `
    const server = require('node:http').createServer(({ url, headers }, response) => {
      if (url === '/moved') response.writeHead(302, { location: '/lines' }).end();
      else if (url === '/lines') response.end('a\\r\\nb\\n');
      else if (url !== '/private') response.writeHead(404).end();
      else if (headers.authorization) response.end(atob(headers.authorization.slice(6)) + ' ' + headers['x-note']);
      else response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
    });
    server.listen(0, '127.0.0.1', () => require('node:worker_threads').parentPort.postMessage(server.address().port));`;
  let server: Worker;
  let port: number;
  const get = (path: string, options = '') =>
    evaluate(`q('url', 'http://127.0.0.1:${port}${path}', use_proxy=false, ${options})`);

  before(async () => {
    server = new Worker(SERVER, { eval: true, execArgv: [] });
    [port] = await once(server, 'message');
  });
  after(() => server.terminate());

  it('gives lines or the whole text, after redirects', () => {
    assert.deepEqual(get('/moved'), ['a', 'b']);
    assert.deepEqual(get('/lines', 'split_lines=false'), ['a\r\nb\n']);
    assert.throws(() => get('/moved', "follow_redirects='none'"), /redirects/);
  });

  it('sends credentials and headers as they are written', () => {
    assert.deepEqual(get('/private', `username='u', password='p" q', headers={'X-Note': 'a "b"'}`), ['u:p" q a "b"']);
    assert.throws(() => get('/lines', "headers={'X-Note': lines}"), /line break/);
  });

  it('fails on an error status, and on an option that it lacks', () => {
    assert.throws(() => get('/absent'), /404/);
    assert.throws(() => get('/lines', 'use_gssapi=true'), /use_gssapi is not supported/);
  });
});
