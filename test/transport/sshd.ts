import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { needProgram } from '../support/programs.js';

const SSHD = '/usr/sbin/sshd';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Real sshd processes on loopback that let the current user in, and pools to reach them. Call it in a `describe`. */
export function useSshd() {
  let cleanUps = [];
  const fixture = {
    folder: '',
    events: [],
    path: (name) => join(fixture.folder, name),

    keygen(name, ...options) {
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', fixture.path(name), ...options]);
      return fixture.path(name);
    },

    authorize: (name) => writeFileSync(fixture.path('authorized'), readFileSync(fixture.path(`${name}.pub`))),
    onCleanUp: (cleanUp) => cleanUps.push(cleanUp),

    async start(...options) {
      const port = await freePort();
      const settings = [
        ...options,
        `ListenAddress=127.0.0.1:${port}`,
        `HostKey=${fixture.path('host')}`,
        `AuthorizedKeysFile=${fixture.path('authorized')}`,
        `SetEnv=HOME=${fixture.folder}`,
        'StrictModes=no',
        'PidFile=none',
        'PasswordAuthentication=no',
        'KbdInteractiveAuthentication=no',
      ];
      const child = spawn(SSHD, ['-D', '-e', '-f', '/dev/null', ...settings.map((setting) => `-o${setting}`)]);
      const server = { port, log: '', logins: () => server.log.match(/Accepted publickey/g)?.length ?? 0 };
      cleanUps.push(() => child.kill());
      await new Promise((resolve, reject) => {
        child.stderr.on('data', (text) => (server.log += text).includes('Server listening') && resolve());
        child.on('exit', () => reject(new Error(server.log)));
      });
      return server;
    },

    configure(text = '') {
      const common = `Host *\n UserKnownHostsFile ${fixture.path('known_hosts')}\n GlobalKnownHostsFile /dev/null\n`;
      writeFileSync(fixture.path('ssh_config'), `${text}\n${common}`);
    },

    pool({ environment, ...options } = {}) {
      const emit = (event) => fixture.events.push(event);
      const pool = new ConnectionPool({ emit, environment: { PATH: process.env.PATH, ...environment }, ...options });
      cleanUps.unshift(() => pool.close());
      return pool;
    },

    host({ port }, variables = {}, pool = fixture.pool(), name = 'node1') {
      const all = {
        ansible_host: '127.0.0.1',
        ansible_port: String(port),
        ansible_ssh_private_key_file: fixture.path('key'),
        ansible_ssh_args: `-F ${fixture.path('ssh_config')}`,
        ...variables,
      };
      return pool.host(connectionSettings(name, (variable) => all[variable]));
    },
  };

  before(async () => {
    await needProgram('sshd');
    // A root sshd refuses to start without the folder that its service would have made.
    if (userInfo().uid === 0) mkdirSync('/run/sshd', { recursive: true });
  });
  beforeEach(() => {
    fixture.folder = mkdtempSync(join(tmpdir(), 'sshd-'));
    fixture.events = [];
    fixture.keygen('host');
    fixture.keygen('key');
    fixture.authorize('key');
    fixture.configure();
  });
  afterEach(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
    cleanUps = [];
    rmSync(fixture.folder, { recursive: true, force: true });
  });
  return fixture;
}
