import assert from 'node:assert/strict';
import { madeChanges } from '../../../src/modules/packages/apt/apt-get.js';
import { parseDpkgStatus } from '../../../src/modules/packages/apt/dpkg-status.js';
import {
  installTarget,
  parseOffers,
  parseSpec,
  removalTargets,
} from '../../../src/modules/packages/apt/package-choice.js';
import { suggestedFileName, withoutSource, withSourceEnabled } from '../../../src/modules/packages/apt/sources-list.js';

const status = parseDpkgStatus(
  [
    'amd64',
    'web\tamd64\t1.0-1\tinstalled\thttpd (= 1), proxy',
    'web\ti386\t1.0-1\tinstalled\t',
    'web-doc\tall\t1.0-1\tconfig-files\t',
    'broken\tamd64\t1.0\thalf-configured\t',
  ].join('\n'),
);
const offers = parseOffers(`web:
  Installed: 1.0-1
  Candidate: 2.0-1
  Version table:
     2.0-1 500
        500 http://127.0.0.1/debian ./ Packages
 *** 1.0-1 100
        100 /var/lib/dpkg/status
     0.9-2 500
        500 http://127.0.0.1/debian ./ Packages
broken:
  Candidate: 1.0
  Version table:
 *** 1.0 100
httpd:
  Candidate: (none)
  Version table:
`);

function target(text: string, policy = {}) {
  const spec = parseSpec(text, 'amd64');
  return installTarget(spec, status, offers.get(spec.name), { latest: false, onlyUpgrade: false, ...policy });
}

describe('what apt installs', () => {
  const cases = [
    ['web', {}, undefined],
    ['web:amd64', {}, undefined],
    ['web', { latest: true }, 'web'],
    ['web=1.0*', {}, undefined],
    ['web=1.0*', { latest: true }, undefined],
    ['web=0.*', {}, 'web=0.9-2'],
    ['web>=0.5', {}, undefined],
    ['web>=1.5', {}, 'web=2.0-1'],
    ['broken', {}, 'broken'],
    ['httpd', {}, undefined],
    ['other', { onlyUpgrade: true }, undefined],
  ] as const;
  for (const [spec, policy, expected] of cases) {
    it(`${spec} with ${JSON.stringify(policy)}: ${expected ?? 'nothing'}`, () =>
      assert.equal(target(spec, policy), expected));
  }

  it('refuses what is not on offer, and what apt-get would take for an option or a removal', () => {
    assert.throws(() => target('web=3'), /no available installation candidate for web=3/);
    assert.throws(() => target('web-'), /No package matching 'web-'/);
    for (const spec of ['--purge', 'a b', 'a=1=2']) assert.throws(() => target(spec), /invalid package spec/);
  });
});

describe('what apt removes', () => {
  const cases = [
    ['web*', false, ['web']],
    ['web*', true, ['web', 'web-doc']],
    ['web:i386', false, ['web:i386']],
    ['web=2*', false, []],
    ['broken', false, ['broken']],
  ] as const;
  for (const [spec, purge, expected] of cases) {
    it(`${spec}, purge ${purge}`, () =>
      assert.deepEqual(removalTargets([parseSpec(spec, 'amd64')], status, purge), expected));
  }
});

describe("apt-get's report", () => {
  const cases = [
    ['0 upgraded, 0 newly installed, 0 to remove and 3 not upgraded.', false],
    ['10 upgraded, 0 newly installed, 0 to remove and 0 not upgraded.', true],
    ['0 upgraded, 0 newly installed, 1 downgraded, 0 to remove and 0 not upgraded.', true],
    ['0 upgraded, 0 newly installed, 0 to remove and 0 not upgraded.\nSetting up broken (1.0) ...', true],
  ] as const;
  for (const [report, expected] of cases)
    it(JSON.stringify(report), () => assert.equal(madeChanges('install', report), expected));
});

describe('sources.list', () => {
  const source = 'deb [arch=amd64] https://user:secret@repo.example/linux/debian stable main';

  it('keeps a login out of the name of the file', () =>
    assert.equal(suggestedFileName(source), 'repo_example_linux_debian.list'));

  it('finds a source whatever its blanks, comment and line ending', () => {
    assert.equal(withoutSource(`# kept\n${source.replace(' ', '\t ')} # why\r\n`, source), '# kept\n');
    assert.equal(withSourceEnabled(`# ${source}\n`, source), `${source}\n`);
  });
});
