import assert from 'node:assert/strict';
import { parseMatches, planPersistence } from '../../../src/modules/system/kernel/module-persistence.js';
import { storedValue } from '../../../src/modules/system/kernel/seboolean.js';
import { decideSelinux, withConfigValues } from '../../../src/modules/system/kernel/selinux-plan.js';
import { procPath, settingIn, withSetting } from '../../../src/modules/system/kernel/sysctl-file.js';

describe('a sysctl file', () => {
  const text = '# a = 0\r\na = 1\r\n; note\r\nb\t=\t1 2 \r\na=3';

  it('gives a repeated name its last value', () => assert.equal(settingIn(text, 'a'), '3'));

  it('keeps its comments and its order', () => {
    assert.equal(withSetting(text, 'c', '4'), '# a = 0\na=3\n; note\nb=1 2\nc=4\n');
    assert.equal(withSetting(text, 'a', undefined), '# a = 0\n; note\nb=1 2\n');
  });

  it('names an interface with a dot in either notation', () => {
    for (const name of ['net.ipv4.conf.eth0/5.forwarding', 'net/ipv4/conf/eth0.5/forwarding']) {
      assert.equal(procPath(name), '/proc/sys/net/ipv4/conf/eth0.5/forwarding');
    }
  });
});

describe('a kernel module at boot', () => {
  const LOAD = '/etc/modules-load.d/vs.conf';
  const OPTIONS = '/etc/modprobe.d/vs.conf';
  const OTHER = '/etc/modprobe.d/other.conf';
  const cases: [string, 'present' | 'absent', Record<string, string>, Record<string, string>][] = [
    ['', 'present', { '/etc/modules-load.d/k.conf': 'vs_rr\n' }, { [LOAD]: 'vs\n' }],
    ['', 'present', { '/etc/modules-load.d/k.conf': ' vs # why\n' }, {}],
    ['b=2 a=1', 'present', { [LOAD]: 'vs\n', [OTHER]: 'options vs a=1 b=2\n' }, {}],
    [
      'a=2',
      'present',
      { [LOAD]: 'vs\n', [OTHER]: 'options vs a=1\n' },
      { [OTHER]: '#options vs a=1\n', [OPTIONS]: 'options vs a=2\n' },
    ],
    ['', 'absent', { [LOAD]: 'vs\nvs_rr\n' }, { [LOAD]: '#vs\nvs_rr\n' }],
  ];
  for (const [params, wanted, files, expected] of cases) {
    it(`${wanted} with '${params}' given ${JSON.stringify(Object.values(files))}`, () => {
      const found = Object.entries(files).map(([path, text]) => text.replace(/^(?=.)/gm, `${path}:`));
      const edits = planPersistence('vs', params, wanted, parseMatches(found.join('')));
      assert.deepEqual(Object.fromEntries(edits.map((one) => [one.path, one.edit(files[one.path] ?? '')])), expected);
    });
  }
});

describe('SELinux', () => {
  const config = '# SELINUX=disabled\nSELINUX=enforcing\nSELINUXTYPE=targeted\n';
  const cases = [
    ['enforcing', 'enforcing', undefined, false],
    ['enforcing', 'permissive', 'permissive', false],
    ['enforcing', 'disabled', 'permissive', true],
    ['permissive', 'enforcing', 'enforcing', false],
    ['permissive', 'disabled', undefined, true],
    ['disabled', 'enforcing', undefined, true],
    ['disabled', 'disabled', undefined, false],
  ] as const;
  for (const [running, state, switchTo, rebootRequired] of cases) {
    it(`goes from ${running} to ${state}`, () => {
      const plan = decideSelinux(
        { state, policy: 'targeted', configfile: 'config' },
        { running, config, hasPolicy: true, kernelLines: [] },
      );
      assert.deepEqual([plan.switchTo, plan.rebootRequired], [switchTo, rebootRequired]);
      assert.equal(withConfigValues(config, plan.configValues), config.replace('=enforcing', `=${state}`));
    });
  }

  it("reads a boolean's value at boot from semanage or from the store", () => {
    assert.equal(storedValue('a_b   (on   ,  off)  Allow\na   (off  ,   on)  Allow\n', 'a'), true);
    assert.deepEqual([storedValue('a=0\n', 'a'), storedValue('a=0\n', 'b')], [false, undefined]);
  });
});
