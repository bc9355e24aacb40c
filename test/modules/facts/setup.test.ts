import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { distribution } from '../../../src/modules/facts/collectors/distribution.js';
import { securityCollectors } from '../../../src/modules/facts/collectors/security.js';
import { Survey } from '../../../src/modules/facts/survey.js';
import { useLocalHost } from '../support/run-module.js';
import { runOn } from './inspect.js';

for (const busybox of [false, true]) {
  describe(`setup with ${busybox ? 'busybox' : 'coreutils'}`, () => {
    const local = useLocalHost({ busybox, environment: { ODD: 'two\nlines {{ x }}' } });
    const gather = async (args, options?) => (await runOn(local.host(), 'setup', args, options)).ansible_facts;

    it('agrees with Node about this machine, in one round trip', async () => {
      const facts = await gather({});
      assert.equal(local.trips, 1);
      assert.deepEqual(
        [facts.ansible_nodename, facts.ansible_kernel, facts.ansible_user_uid, facts.ansible_memtotal_mb],
        [os.hostname(), os.release(), os.userInfo().uid, Math.floor(os.totalmem() / 2 ** 20)],
      );
      assert.equal(facts.ansible_env.ODD, 'two\nlines {{ x }}');
      assert.equal(facts.ansible_lo.type, 'loopback');
    });

    it('selects by subset and filter', async () => {
      const only = async (...gather_subset) => Object.keys(await gather({ gather_subset }));
      assert.deepEqual(await only('!all', '!min'), ['gather_subset', 'module_setup']);
      assert.ok((await only('!all', '!min', 'pkg_mgr')).includes('ansible_distribution'));
      const minimal = await only('!hardware');
      assert.ok(minimal.includes('ansible_hostname') && !minimal.includes('ansible_interfaces'));
      await assert.rejects(only('bogus'), /Bad subset 'bogus'/);
      assert.deepEqual(Object.keys(await gather({ filter: ['hostname', '*_fips'] })), [
        'ansible_hostname',
        'ansible_fips',
      ]);
    });

    it('reads local facts from JSON, INI and programs', async () => {
      const write = (name, text, mode = 0o644) => writeFileSync(join(local.folder, `${name}.fact`), text, { mode });
      write('json', '{"a": [1]}');
      write('ini', '[Main]\r\nKey = 1\r\n');
      write('program', '#!/bin/sh\necho \'{"ran": true}\'', 0o755);
      write('broken', 'words');
      const warnings = [];
      const facts = await gather({ fact_path: local.folder }, { emit: ({ message }) => warnings.push(message) });
      const expected = { broken: warnings[0], ini: { Main: { key: '1' } }, json: { a: [1] }, program: { ran: true } };
      assert.deepEqual(facts.ansible_local, expected);
      assert.match(warnings[0], /broken\.fact/);
    });
  });
}

describe('distribution facts', () => {
  const cases = [
    [
      'ID=ubuntu\nVERSION_ID="22.04"\nVERSION_CODENAME=jammy',
      { debian_version: 'bookworm/sid' },
      'Ubuntu|Debian|22.04|22|jammy',
    ],
    [
      'ID=debian\nVERSION_ID="12"\nVERSION_CODENAME=bookworm',
      { debian_version: '12.11' },
      'Debian|Debian|12.11|12|bookworm',
    ],
    ['ID="rocky"\nVERSION="9.4 (Blue Onyx)"\nVERSION_ID="9.4"', {}, 'Rocky|RedHat|9.4|9|Blue Onyx'],
    [
      'ID="centos"\nVERSION="7 (Core)"\nVERSION_ID="7"',
      { 'redhat-release': 'CentOS Linux release 7.9.2009 (Core)' },
      'CentOS|RedHat|7.9|7|Core',
    ],
    ['NAME="CentOS Stream"\nID="centos"\nVERSION_ID="9"', {}, 'CentOS|RedHat|9|9|Stream'],
    ['ID="opensuse-leap"\nVERSION_ID="15.6"', {}, 'openSUSE Leap|Suse|15.6|15|6'],
    ['ID=alpine\nVERSION_ID=3.20.3', {}, 'Alpine|Alpine|3.20.3|3|NA'],
  ];
  for (const [osRelease, others, expected] of cases) {
    it(expected, () => {
      const files = Object.entries({ 'os-release': osRelease, ...others }).map(
        ([name, text]) => `==> /etc/${name} <==\n${String(text)}\n`,
      );
      const facts = distribution.collect(new Survey(new Map([['files', files.join('\n')]])), {});
      const names = [
        'distribution',
        'os_family',
        'distribution_version',
        'distribution_major_version',
        'distribution_release',
      ];
      assert.deepEqual(
        names.map((name) => facts[name]),
        expected.split('|'),
      );
    });
  }
});

describe('the status of SELinux', () => {
  const [enforce, config] = [
    '==> /sys/fs/selinux/enforce <==\n0\n',
    '==> /etc/selinux/config <==\nSELINUX=permissive\n',
  ];
  const cases = [
    ['in the kernel and set up', [enforce, config], 'enabled'],
    ['only in the kernel', [enforce], 'disabled'],
    ['only set up', [config], 'disabled'],
  ] as const;
  for (const [name, files, status] of cases) {
    it(`is ${status} if it is ${name}`, () => {
      const collector = securityCollectors.find(({ names }) => names.includes('selinux'))!;
      const { selinux } = collector.collect(new Survey(new Map([['files', files.join('\n')]])), {});
      assert.equal((selinux as { status: string }).status, status);
    });
  }
});

describe('mount_facts', () => {
  const local = useLocalHost();

  it('reads a table, filters it and measures what is mounted', async () => {
    const table = join(local.folder, 'fstab');
    writeFileSync(table, '# comment\nUUID=ab / ext4 rw 0 1\n/dev/x /no\\040where ext4 ro\ntmpfs /tmp tmpfs rw 0 0\n');
    const { ansible_facts } = await runOn(local.host(), 'mount_facts', {
      sources: [table],
      fstypes: ['ext*'],
      timeout: 5,
    });
    const { '/': root, ...others } = ansible_facts.mount_points;
    assert.deepEqual(
      [root.uuid, root.passno, root.size_total > 0, Object.keys(others)],
      ['ab', 1, true, ['/no where']],
    );
  });
});
