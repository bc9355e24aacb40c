import assert from 'node:assert/strict';
import type { DnfArguments } from '../../../src/modules/packages/dnf/dnf-arguments.js';
import { parseTransactionTable, planCalls } from '../../../src/modules/packages/dnf/dnf-plan.js';
import { withRepository } from '../../../src/modules/packages/dnf/repo-file.js';
import { parsePackages } from '../../../src/modules/packages/dnf/rpm-database.js';

const installed = parsePackages('web 1 2.0 3.el9 x86_64\nweb-doc 0 2.0 3.el9 noarch\n');

describe('what dnf is asked to do', () => {
  const cases: [string[], Partial<DnfArguments>, string[]][] = [
    [['web', 'web.x86_64', 'web-2.0', 'web-1:2.0-3.el9.x86_64', 'web >= 2'], {}, []],
    [['web', 'mail', '@tools'], {}, ['install mail @tools']],
    [['web > 2.0'], {}, ['install web > 2.0']],
    [['web-1.0'], {}, []],
    [['web-1.0'], { allow_downgrade: true }, ['install web-1.0']],
    [['web', 'mail'], { state: 'latest' }, ['install mail', 'upgrade web']],
    [['web', 'mail'], { state: 'latest', update_only: true }, ['upgrade web']],
    [['*'], { state: 'latest', security: true }, ['upgrade --security']],
    [['web*', 'mail'], { state: 'absent' }, ['remove web*']],
    [[], { autoremove: true }, ['autoremove']],
  ];
  for (const [specs, args, expected] of cases) {
    it(`${specs.join(', ')} with ${JSON.stringify(args)}`, () => {
      const requests = specs.map((spec) => ({ spec, archiveName: undefined, isProvided: false }));
      assert.deepEqual(
        planCalls(args as DnfArguments, requests, installed).map((call) => call.join(' ')),
        expected,
      );
    });
  }
});

describe("dnf's transaction table", () => {
  it('is read across wrapped rows, without the packages that are skipped', () => {
    const table = `Installing:
 a-name-too-long-for-its-column
                x86_64   1:2.0-3.el9   appstream   36 k
Removing unused dependencies:
 old            noarch   1.0-1         @baseos     0  
Skipping packages with conflicts:
 odd            noarch   1.0-1         baseos      9.1 M

Transaction Summary
`;
    assert.deepEqual(parseTransactionTable(table, installed), [
      'Installed: a-name-too-long-for-its-column-1:2.0-3.el9.x86_64',
      'Removed: old-1.0-1.noarch',
    ]);
  });
});

describe('a .repo file', () => {
  const text = '# ours\n[a]\r\nname=A\r\nbaseurl=one\r\n  two\r\n\r\n[b]\nname=B';

  it('stays as it was written while it says the same', () => {
    assert.equal(
      withRepository(
        text,
        'a',
        new Map([
          ['baseurl', 'one\ntwo'],
          ['name', 'A'],
        ]),
      ),
      text,
    );
  });

  it('keeps the other repositories', () => {
    assert.equal(withRepository(text, 'a', undefined), '# ours\n[b]\nname=B');
    assert.equal(withRepository(text, 'c', new Map([['name', 'C']])), `${text}\n\n[c]\nname = C\n\n`);
  });
});
