// With TSPROV_ANSIBLE set, ansible-galaxy takes tsprov's place in the first half, and has to pass it too.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';
import { collectionArchive, roleArchive, startGalaxy, type Content } from './server.js';

const CONTENT: Content = {
  collections: {
    'acme.base': { '1.0.0': {}, '1.10.0': {}, '1.9.0': {}, '2.0.0': {}, '3.0.0-rc.1': {} },
    'acme.web': { '1.0.0': { 'acme.base': '>=1.0.0,<2.0.0' }, '2.0.0': { 'acme.base': '>=2.0.0' } },
  },
  roles: {
    'acme.nginx': { '1.9.0': '{}', '1.10.0': 'dependencies: [own_role, {role: acme.epel, port: 1}]', '1.2.0': '{}' },
    'acme.epel': { '1.0.0': 'dependencies: []' },
  },
};

async function project(files: Record<string, string | Buffer> = {}, content = CONTENT, peer?: string) {
  const server = await startGalaxy(content);
  const cwd = scratchFiles({ 'ansible.cfg': '[defaults]\nroles_path = roles\ncollections_path = c', ...files });
  const env = {
    HOME: cwd,
    ANSIBLE_GALAXY_SERVER: `${server.url}/api/`,
    ANSIBLE_COLLECTIONS_PATH: undefined,
    no_proxy: '*',
  };
  const attempt = (...words: string[]) =>
    peer === undefined
      ? tsprov(['galaxy', ...words], { cwd, env })
      : new Promise<Awaited<ReturnType<typeof tsprov>>>((resolve) =>
          execFile(`${peer}/ansible-galaxy`, words, { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
            resolve({ stdout, stderr, exitCode: Number(error?.code ?? 0) }),
          ),
        );
  const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
  const names = (path: string) => (existsSync(join(cwd, path)) ? readdirSync(join(cwd, path)).sort() : []);
  return {
    ...{ cwd, server, read, names },
    write: (path: string, text: string) => writeFileSync(join(cwd, path), text),
    run: async (...words: string[]) => {
      const { exitCode, stdout, stderr } = await attempt(...words);
      assert.equal(exitCode, 0, stdout + stderr);
      return { stdout, stderr };
    },
    async fail(pattern: RegExp, ...words: string[]) {
      const { exitCode, stderr } = await attempt(...words);
      assert.match(stderr, pattern);
      assert.equal(exitCode, 1);
    },
    collections: (root = 'c') =>
      names(`${root}/ansible_collections/acme`).map((name) => {
        const manifest = JSON.parse(read(`${root}/ansible_collections/acme/${name}/MANIFEST.json`));
        return `${name} ${manifest.collection_info.version}`;
      }),
  };
}

/** A repository with one tagged commit for each set of files. */
function repository(commits: Record<string, Record<string, string>>): string {
  const folder = scratchFiles({});
  const git = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...words], { cwd: folder });
  git('init', '--quiet', '--initial-branch=main');
  for (const [tag, files] of Object.entries(commits)) {
    git(`--work-tree=${scratchFiles(files)}`, 'add', '--all');
    git('commit', '--quiet', '--message', tag);
    git('tag', tag);
  }
  return folder;
}

const source = (name: string, version: string, more = '') =>
  `namespace: acme\nname: ${name}\nversion: ${version}\nreadme: README.md\nauthors: [acme]\n${more}`;

describe('tsprov galaxy', function () {
  this.timeout(600_000);
  before(() => needProgram('git'));

  describe('as ansible-galaxy', () => {
    const open = (files = {}, content = CONTENT) => project(files, content, process.env.TSPROV_ANSIBLE);

    it('installs the newest roles and collections of a file with their dependencies, and lists them', async () => {
      const here = await open({ 'r.yml': 'roles: [acme.nginx]\ncollections: [acme.web]' });
      await here.run('install', '-r', 'r.yml');
      assert.deepEqual(here.collections(), ['base 2.0.0', 'web 2.0.0']);
      assert.equal(here.read('roles/acme.nginx/tasks/main.yml'), '# 1.10.0');
      assert.deepEqual((await here.run('list')).stdout.split('\n').sort(), [
        ...['', `# ${here.cwd}/roles`, '- acme.epel, 1.0.0', '- acme.nginx, 1.10.0'],
      ]);
      assert.equal(
        (await here.run('collection', 'list')).stdout,
        `\n# ${here.cwd}/c/ansible_collections\nCollection Version\n---------- -------\nacme.base  2.0.0  \nacme.web   2.0.0  \n`,
      );
      assert.deepEqual(JSON.parse((await here.run('collection', 'list', 'acme.web', '--format', 'json')).stdout), {
        [`${here.cwd}/c/ansible_collections`]: { 'acme.web': { version: '2.0.0' } },
      });
      here.server.requests.length = 0;
      assert.match((await here.run('install', '-r', 'r.yml')).stdout, /Nothing to do/);
      assert.deepEqual(here.server.requests, []);
    });

    it('goes back to an older collection to meet a range, keeps what is installed, and upgrades on request', async () => {
      const here = await open({}, { ...CONTENT, api: 'v2' });
      await here.run('collection', 'install', 'acme.web', 'acme.base:<1.10.0');
      assert.deepEqual(here.collections(), ['base 1.9.0', 'web 1.0.0']);
      await here.run('collection', 'install', 'acme.web:1.0.0', '--force');
      assert.deepEqual(here.collections(), ['base 1.9.0', 'web 1.0.0']);
      await here.run('collection', 'install', 'acme.web', '--upgrade');
      assert.deepEqual(here.collections(), ['base 2.0.0', 'web 2.0.0']);
      await here.run('collection', 'install', 'acme.base', '--upgrade', '--pre');
      assert.deepEqual(here.collections(), ['base 3.0.0-rc.1', 'web 2.0.0']);
    });

    it('upgrades an installed collection that a new one needs', async () => {
      const here = await open();
      await here.run('collection', 'install', 'acme.base:1.0.0');
      await here.run('collection', 'install', 'acme.base', 'acme.web');
      assert.deepEqual(here.collections(), ['base 2.0.0', 'web 2.0.0']);
    });

    it('counts a collection in a later folder of the path as installed', async () => {
      const here = await open({ 'ansible.cfg': '[defaults]\ncollections_path = c:later' });
      await here.run('collection', 'install', 'acme.base:1.0.0', '-p', 'later');
      await here.run('collection', 'install', 'acme.web:1.0.0');
      assert.deepEqual([here.collections(), here.collections('later')], [['web 1.0.0'], ['base 1.0.0']]);
    });

    it('installs nothing if the ranges clash', async () => {
      const here = await open();
      await here.fail(
        /Failed to resolve the requested dep/,
        'collection',
        'install',
        'acme.web:2.0.0',
        'acme.base:1.0.0',
      );
      assert.deepEqual(here.collections(), []);
    });

    it("changes a role's version only by force", async () => {
      const here = await open();
      await here.run('role', 'install', 'acme.nginx,1.2.0');
      assert.match((await here.run('role', 'install', 'acme.nginx,1.9.0')).stderr, /use --force/);
      assert.equal(here.read('roles/acme.nginx/tasks/main.yml'), '# 1.2.0');
      await here.run('role', 'install', 'acme.nginx,1.10.0', '--force', '--no-deps');
      assert.deepEqual(
        [here.read('roles/acme.nginx/tasks/main.yml'), here.names('roles')],
        ['# 1.10.0', ['acme.nginx']],
      );
    });

    it('takes roles from git, a URL and a file', async () => {
      const meta = { 'meta/main.yml': 'dependencies: []' };
      const repo = repository({ v1: { ...meta, mark: 'one' }, v2: { ...meta, mark: 'two' } });
      const here = await open({ 'packed.tar.gz': roleArchive('7'), 'more.yml': '- {src: packed.tar.gz, name: file}' });
      here.write(
        'r.yml',
        `- {src: "file://${repo}", scm: git, version: v1, name: old}
- git+file://${repo},,new
- src: ${here.server.url}/files/acme.epel-1.0.0.tar.gz
- include: more.yml`,
      );
      await here.run('install', '-r', 'r.yml', '-p', 'there');
      assert.deepEqual(here.names('there'), ['acme.epel-1.0.0', 'file', 'new', 'old']);
      assert.deepEqual([here.read('there/old/mark'), here.read('there/new/mark')], ['one', 'two']);
      assert.deepEqual(here.names('there/old'), ['mark', 'meta']);
    });

    it('takes collections from git, a URL, a file and a folder', async () => {
      const repo = repository({
        v1: { 'all/one/galaxy.yml': source('one', '1.0.0'), 'all/two/galaxy.yml': source('two', '1.0.0') },
        v2: { 'all/one/galaxy.yml': source('one', '2.0.0') },
      });
      const here = await open({
        'packed.tar.gz': collectionArchive('acme.packed', '0.1.0'),
        'mine/galaxy.yml': source('mine', '0.2.0', 'dependencies: {acme.web: "<2.0.0"}\nbuild_ignore: ["*.log"]'),
        ...{ 'mine/run': '#!/bin/sh', 'mine/a/b.log': '', 'mine/a/kept': '', 'mine/.git/HEAD': '' },
      });
      symlinkSync('a/kept', join(here.cwd, 'mine/link'));
      here.write(
        'r.yml',
        `collections:
- {name: "file://${repo}#/all", type: git, version: v1}
- {name: "${here.server.url}/files/acme.base-1.9.0.tar.gz", type: url}
- packed.tar.gz
- {source: ./mine, type: dir}`,
      );
      await here.run('collection', 'install', '-r', 'r.yml');
      assert.equal(here.collections().join(), 'base 1.9.0,mine 0.2.0,one 1.0.0,packed 0.1.0,two 1.0.0,web 1.0.0');
      const mine = 'c/ansible_collections/acme/mine';
      assert.deepEqual(here.names(mine), ['FILES.json', 'MANIFEST.json', 'a', 'link', 'run']);
      assert.deepEqual([here.names(`${mine}/a`), readlinkSync(join(here.cwd, mine, 'link'))], [['kept'], 'a/kept']);
      assert.ok(statSync(join(here.cwd, mine, 'run')).mode & 0o100);
    });

    it('logs in to the servers of server_list with a token, a password or single sign-on', async () => {
      const only = (name: string, authorization: string) =>
        startGalaxy({ collections: { [`acme.${name}`]: { '1.0.0': {} } }, authorization });
      const [a, b, c] = await Promise.all([only('a', 'Token t1'), only('b', 'Basic dTpw'), only('c', 'Bearer for-t2')]);
      const here = await open({
        'ansible.cfg': `[defaults]\ncollections_path = c\n[galaxy]\nserver_list = a, b, c
[galaxy_server.a]\nurl = ${a.url}/api/\ntoken = t1
[galaxy_server.b]\nurl = ${b.url}/api/\nusername = u\npassword = p
[galaxy_server.c]\nurl = ${c.url}/api/\ntoken = t2\nauth_url = ${c.url}/sso`,
      });
      await here.run('collection', 'install', 'acme.a', 'acme.b', 'acme.c');
      assert.deepEqual([here.collections(), here.server.requests], [['a 1.0.0', 'b 1.0.0', 'c 1.0.0'], []]);
    });
  });

  describe('in its own way', () => {
    it('leaves all as it was if one download has the wrong sum', async () => {
      const files = { 'acme.web-2.0.0.tar.gz': collectionArchive('acme.web', '2.0.0', { files: { evil: '' } }) };
      const here = await project({ 'r.yml': 'collections:\n- acme.base\n- acme.web' }, { ...CONTENT, files });
      await here.run('collection', 'install', 'acme.base:1.0.0');
      await here.fail(/^ERROR! acme.web 2.0.0 from .* its SHA-256 is not.*\n +At: r.yml:3/, 'install', '-r', 'r.yml');
      assert.deepEqual([here.collections(), here.names('c/ansible_collections')], [['base 1.0.0'], ['acme']]);
    });

    it('sends a token to no other server, and prints no password', async () => {
      const storage = await startGalaxy(CONTENT);
      const here = await project({}, { ...CONTENT, authorization: 'Token s3cret', downloads: storage.url });
      await here.fail(/answered 401\n +Fix: Give it a valid token/, 'collection', 'install', 'acme.base');
      await here.run('collection', 'install', 'acme.base', '--token', 's3cret', '--server', here.server.url);
      assert.deepEqual(storage.requests, [{ path: '/files/acme.base-2.0.0.tar.gz', authorization: undefined }]);
      const url = storage.url.replace('//', '//me:s3cret@');
      await here.fail(/^ERROR! Cannot download http:\/\/\*\*\*@127.*answered 404/, 'install', `${url}/none.tar.gz`);
    });

    it('names the line of a role that is missing, and installs the others only if told to', async () => {
      const here = await project({ 'r.yml': '- acme.epel\n- acme.none' });
      await here.fail(/^ERROR! The role acme.none was not found on.*\n +At: r.yml:2/, 'install', '-r', 'r.yml');
      assert.deepEqual(here.names('roles'), []);
      await here.run('install', '-r', 'r.yml', '--ignore-errors');
      assert.deepEqual(here.names('roles'), ['acme.epel']);
    });

    it("replaces no checkout, no source and nothing outside the roles' folder", async () => {
      const mine = 'c/ansible_collections/acme/mine';
      const here = await project({
        'roles/acme.epel/meta/main.yml': '',
        [`${mine}/galaxy.yml`]: source('mine', '1.0.0'),
      });
      mkdirSync(join(here.cwd, 'roles/acme.epel/.git'));
      await here.fail(/is a git checkout/, 'install', 'acme.epel', '--force');
      await here.fail(/both the source and the destination/, 'collection', 'install', mine, '--force');
      await here.fail(/cannot be the name of a role's folder/, 'install', 'acme.epel,1.0.0,../c', '--force');
      assert.deepEqual([here.names('roles/acme.epel'), here.names(mine)], [['.git', 'meta'], ['galaxy.yml']]);
    });

    it('is named by a playbook that lacks a collection, and makes it run', async () => {
      const payload = { 'roles/hello/tasks/main.yml': '- debug: {msg: from the role}' };
      const files = {
        'role.yml': '- {hosts: localhost, gather_facts: false, roles: [acme.base.hello]}',
        'module.yml': '- {hosts: localhost, tasks: [acme.base.thing: {}]}',
      };
      const { cwd, run } = await project(files, { ...CONTENT, payload });
      const play = (name: string) => tsprov(['playbook', name], { cwd, env: { ANSIBLE_COLLECTIONS_PATH: undefined } });
      for (const name of Object.keys(files))
        assert.match((await play(name)).stderr, /Fix: .*tsprov galaxy collection install acme\.base\n/);
      await run('collection', 'install', 'acme.base');
      assert.match((await play('role.yml')).stdout, /from the role/);
    });
  });
});
