import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { dateTime } from '../../../src/modules/facts/collectors/date-time.js';
import { distribution } from '../../../src/modules/facts/collectors/distribution.js';
import { securityCollectors } from '../../../src/modules/facts/collectors/security.js';
import { Survey, takeSurvey } from '../../../src/modules/facts/survey.js';
import { useLocalHost } from '../support/run-module.js';
import { runOn } from './inspect.js';

function surveyOf(files) {
  const lines = files.flatMap(([path, text]) =>
    text.split('\n').map((line, index) => `${path}:${index + 1}:${line}\n`),
  );
  return new Survey(new Map([['files', lines.join('')]]));
}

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

    it('reads on past what is missing or unreadable, and takes no line for the name of a file', async () => {
      const [first, last] = ['first', 'last'].map((name) => join(local.folder, name));
      const text = '/etc/other:1:x\r\n\n==> /etc/other <==\nend';
      writeFileSync(first, text);
      writeFileSync(last, 'last');
      const survey = await takeSurvey(local.host(), [{ files: [first, '/no/such', '/sys/class/net/lo/speed', last] }]);
      assert.deepEqual(
        [first, last, '/etc/other'].map((path) => survey.file(path)),
        [text, 'last', undefined],
      );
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
      const files = Object.entries({ 'os-release': osRelease, ...others }).map(([name, text]) => [
        `/etc/${name}`,
        text,
      ]);
      const facts = distribution.collect(surveyOf(files), {});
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
    ['/sys/fs/selinux/enforce', '0'],
    ['/etc/selinux/config', 'SELINUX=permissive'],
  ];
  const cases = [
    ['in the kernel and set up', [enforce, config], 'enabled'],
    ['only in the kernel', [enforce], 'disabled'],
    ['only set up', [config], 'disabled'],
  ] as const;
  for (const [name, files, status] of cases) {
    it(`is ${status} if it is ${name}`, () => {
      const collector = securityCollectors.find(({ names }) => names.includes('selinux'))!;
      const { selinux } = collector.collect(surveyOf(files), {});
      assert.equal((selinux as { status: string }).status, status);
    });
  }
});

describe('the names of a time zone', () => {
  const cases = [
    ['CET-1CEST,M3.5.0,M10.5.0/3', '+0100', 'CET CEST'],
    ['CET-1CEST,M3.5.0,M10.5.0/3', '+0200', 'CEST CEST'],
    ['IST-1GMT0,M10.5.0,M3.5.0/1', '+0000', 'GMT IST'],
    ['NST3:30NDT,M3.2.0,M11.1.0', '-0230', 'NDT NDT'],
    ['<+1030>-10:30<+11>-11,M10.1.0,M4.1.0', '+1030', '+1030 +11'],
    ['IST-5:30', '+0530', 'IST IST'],
    ['UTC0', '+0000', 'UTC UTC'],
    ['/etc/localtime', '+0000', 'SAID SAID'],
  ];
  for (const [zone, offset, expected] of cases) {
    it(`are ${expected} at ${offset} under ${zone}`, () => {
      const date = `2027 01 02 03 04 05 Saturday 6 00 1798859045 ${offset} SAID 000000000`;
      const { tz, tz_dst } = dateTime.collect(new Survey(new Map(Object.entries({ date, zone }))), {}).date_time;
      assert.equal(`${tz} ${tz_dst}`, expected);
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
