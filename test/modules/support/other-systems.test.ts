import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sh } from '../../../src/transport/command.js';
import { eventually, isRunning } from '../../transport/host-contract.js';
import { useLocalHost } from './run-module.js';

/** This machine, with scripts in the place of some of its programs. `$real` is the program that one hides. */
function useStandIns(scripts: Record<string, string>) {
  const environment = { PATH: '' };
  let folder: string;
  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'tsprov-stand-ins-'));
    for (const [name, text] of Object.entries(scripts)) {
      const real = execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();
      writeFileSync(join(folder, name), `#!/bin/sh\nreal=${real}\n${text}\n`, { mode: 0o755 });
    }
    environment.PATH = `${folder}:${process.env.PATH}`;
  });
  after(() => rmSync(folder, { recursive: true }));
  return useLocalHost({ environment });
}

const DARWIN = `"$real" "$@" | sed s/^Linux/Darwin/`;
const withoutOption = (name: string, letter: string) =>
  `for word; do case $word in -${letter}) echo '${name}: illegal option -- ${letter}' >&2; exit 1;; esac; done; exec "$real" "$@"`;
const BSD = {
  uname: DARWIN,
  stat: withoutOption('stat', 'c'),
  date: withoutOption('date', 'd'),
  wc: `printf '      %s\\n' "$("$real" "$@")"`,
  cat: `for word; do case $word in /proc/[0-9]*/stat) [ $# = 1 ] || exit 1;; esac; done; exec "$real" "$@"`,
};

/** Each is given a folder with `file` in it. */
const fileTasks = (folder: string, file = `${folder}/file`) => [
  ['file', { path: file, state: 'absent' }],
  ['file', { path: `${folder}/new`, state: 'directory' }],
  ['stat', { path: file }],
  ['find', { paths: [folder] }],
  ['slurp', { src: file }],
  ['fetch', { src: file, dest: `${folder}/new`, flat: true, fail_on_missing: false }],
  ['copy', { dest: file, content: 'new', force: false }],
  ['lineinfile', { path: file, line: 'old', state: 'absent' }],
  ['blockinfile', { path: file, block: 'new', create: true }],
  ['ini_file', { path: file, section: 'a', option: 'b', value: 'c' }],
  ['replace', { path: file, regexp: 'old' }],
  ['assemble', { src: folder, dest: `${folder}/new` }],
  ['unarchive', { src: file, dest: folder, remote_src: true }],
  ['known_hosts', { path: file, name: 'old', state: 'absent' }],
  ['tempfile', { path: folder }],
];

async function assertAllFail(local, tasks, message: RegExp) {
  writeFileSync(join(local.folder, 'file'), 'old\n');
  for (const [module, args] of tasks) {
    const { failed, msg } = await local.run(module, args);
    assert.match(failed ? msg : `${module} did not fail`, message);
    assert.deepEqual(
      [readdirSync(local.folder), readFileSync(join(local.folder, 'file'), 'utf8')],
      [['file'], 'old\n'],
    );
  }
}

describe("a Mac with BSD's programs", () => {
  const local = useStandIns(BSD);

  it('has its files left alone, and is told what to install', () =>
    assertAllFail(local, fileTasks(local.folder), /files on Darwin need GNU coreutils.*brew install/));

  it('is refused by the modules that read Linux', () =>
    assertAllFail(
      local,
      [
        ['user', { name: 'no-such-user', state: 'absent' }],
        ['group', { name: 'no-such-group', state: 'absent' }],
        ['getent', { database: 'passwd', key: 'no-such-user', fail_key: false }],
        ['mount', { path: `${local.folder}/point`, state: 'unmounted' }],
        ['modprobe', { name: 'no_such_module', state: 'absent' }],
        ['service', { name: 'no-such-service', state: 'stopped' }],
        ['package', { name: 'no-such-package', state: 'absent' }],
        ['expect', { command: 'true', responses: {} }],
        ['wait_for', { port: 1, state: 'drained' }],
        ...['service_facts', 'package_facts', 'mount_facts'].map((module) => [module, {}]),
      ],
      /works only on Linux, and this host runs Darwin/,
    ));

  it('has no facts that only Linux could give', async () => {
    const { ansible_facts: facts } = await local.run('setup', {});
    assert.deepEqual([facts.ansible_system, facts.ansible_service_mgr], ['Darwin', 'launchd']);
    assert.match(facts.ansible_date_time.iso8601, /^\d{4}-/);
    const ofLinux =
      /^ansible_(mem|processor|mounts|devices|interfaces|default_ipv|all_ipv|virtualization|cmdline|is_chroot)/;
    assert.deepEqual(
      Object.keys(facts).filter((name) => ofLinux.test(name)),
      [],
    );
  });

  it('runs commands and scripts', async () => {
    writeFileSync(join(local.folder, 'hello.sh'), '#!/bin/sh\necho hello');
    assert.equal((await local.run('script', `${local.folder}/hello.sh`)).stdout, 'hello\n');
    assert.equal((await local.run('shell', { cmd: 'echo hello', creates: `${local.folder}/none` })).stdout, 'hello');
  });

  it('ends the children of an aborted command', async () => {
    const [host, controller] = [local.host(), new AbortController()];
    const children = sh`(sleep 100 & echo $! >pids); sleep 100 & echo $! >>pids; mv pids ready; wait`;
    const aborted = host.run(children, { cwd: local.folder, signal: controller.signal });
    const pids = await eventually(async () => (await host.read(sh`cat ${local.folder}/ready`)).stdout.match(/\d+/g));
    controller.abort(new Error('stop'));
    await assert.rejects(aborted, /stop/);
    assert.deepEqual(await Promise.all(pids.map((pid) => isRunning(host, pid))), [false, false]);
  });
});

describe('a Mac with GNU coreutils', () => {
  const local = useStandIns({ uname: DARWIN });

  it('has its files managed', async () => {
    const path = join(local.folder, 'file');
    assert.equal((await local.run('copy', { dest: path, content: 'new' })).size, 3);
    assert.equal((await local.run('file', { path, state: 'absent' })).changed, true);
    assert.deepEqual(readdirSync(local.folder), []);
  });
});

describe('a stat that fails', () => {
  const local = useStandIns({ stat: `echo 'stat: Input/output error' >&2; exit 1` });

  it('is not taken for an absent file', () => {
    const tasks = fileTasks(local.folder).filter(
      ([module, { state }]) => module !== 'tempfile' && state !== 'directory',
    );
    return assertAllFail(local, tasks, /Input\/output error/);
  });
});

describe('a host whose find and grep cannot run', () => {
  const local = useStandIns({ find: `echo 'find: not found' >&2; exit 127`, grep: 'exit 127' });

  it('has no empty folders and no empty facts', () =>
    assertAllFail(
      local,
      [
        ['find', { paths: [local.folder] }],
        ['file', { path: local.folder, recurse: true, mode: 'go=' }],
        ['setup', {}],
      ],
      /find: not found|Install grep/,
    ));
});
