import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { InputError } from '../../src/core/errors.js';
import { unpack } from '../../src/galaxy/archive.js';
import { verifyFiles } from '../../src/galaxy/collections/file-list.js';
import { parseRange } from '../../src/galaxy/collections/ranges.js';
import { collectionRequestFrom } from '../../src/galaxy/collections/request.js';
import { resolve } from '../../src/galaxy/collections/resolve.js';
import { readRequirements } from '../../src/galaxy/requirements.js';
import { roleRequestFromText } from '../../src/galaxy/roles/request.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';
import { archive, collectionArchive } from './server.js';

const requirements = (text: string) => readRequirements(join(scratchFiles({ 'r.yml': text }), 'r.yml'));

describe('requirements', () => {
  for (const [text, name, source, isGit, version] of [
    ['geerlingguy.nginx, 3.1.0', 'geerlingguy.nginx', 'geerlingguy.nginx', false, '3.1.0'],
    ['https://github.com/o/ansible-x', 'ansible-x', 'https://github.com/o/ansible-x', true],
    ['https://github.com/o/x/archive/1.0.tar.gz', '1.0', 'https://github.com/o/x/archive/1.0.tar.gz', false],
    ['git+https://h/o/x.git,v1,mine', 'mine', 'https://h/o/x.git', true, 'v1'],
    ['git@h:x.git', 'x', 'git@h:x.git', true],
    ['https://h/x.tar.gz?key=1', 'x', 'https://h/x.tar.gz?key=1', false],
  ] as const) {
    it(`read the role ${text}`, () =>
      assert.deepEqual(roleRequestFromText(text), { name, source, isGit, version, position: undefined }));
  }

  it('keep a version that YAML takes for a number as it was typed', () => {
    const { roles } = requirements('\ufeff- name: a.b\r\n  version: 1.10 # c\r\n- {name: a.c, version: 0123456}');
    assert.deepEqual(
      roles.map(({ version }) => version),
      ['1.10', '0123456'],
    );
  });

  it("split a repository's folder and version", () => {
    assert.deepEqual(collectionRequestFrom({ name: 'git@h:o/r.git#/sub/,devel' }), {
      ...{ kind: 'git', location: 'git@h:o/r.git', subfolder: '/sub/', version: 'devel', position: undefined },
    });
  });

  for (const [text, line, message] of [
    ['', 1, /No requirements found/],
    ['roles: []\ncolections: []', 2, /Did you mean 'collections'/],
    ['collections:\n- name: a.b\n  verison: 1.0.0', 3, /Did you mean 'version'/],
    ['collections:\n- {name: a.b, version: ~1.2}', 2, /no range of versions/],
    ['collections:\n- {name: a.b, signatures: [x]}', 2, /does not check signatures/],
    ['collections:\n- nginx', 2, /neither the name of a collection nor a path/],
    ['collections: a.b', 1, /Write a list of collections/],
    ['- {src: https://h/x, scm: hg}', 1, /cannot be fetched with hg/],
    ['- a.b\n- {version: 1.0.0}', 2, /has no name/],
  ] as const) {
    it(`refuse ${JSON.stringify(text)}`, () =>
      assert.throws(() => requirements(text), inputError(`r.yml:${line}`, message)));
  }

  it('give a request or an InputError for any text', () => {
    const pieces = fc.constantFrom(
      'a',
      '.',
      ',',
      ':',
      '/',
      '#',
      'git+',
      'git@',
      'http://',
      'file:///',
      '>=',
      '1',
      '%',
      ' ',
      '\n',
    );
    const property = fc.property(fc.array(pieces), (parts) => {
      for (const read of [roleRequestFromText, (name: string) => collectionRequestFrom({ name })]) {
        try {
          assert.ok('position' in read(parts.join('')));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('ranges of versions', () => {
  const versions = ['1.0.0', '1.9.0', '1.10.0', '2.0.0-rc.1', '2.0.0'];
  for (const [range, admitted] of Object.entries({
    '*': versions.join(' '),
    '1.9.0': '1.9.0',
    '==1.10': '1.10.0',
    '>1.9.0, <2': '1.10.0 2.0.0-rc.1',
    '<=1.9.0,!=1.0.0': '1.9.0',
    '>= 2.0.0': '2.0.0',
  })) {
    it(range, () => assert.equal(versions.filter(parseRange(range)!.admits).join(' '), admitted));
  }
});

describe('the choice of versions', () => {
  const [NAMES, VERSIONS] = [
    ['a', 'b', 'c', 'd'],
    ['3.0.0', '2.0.0', '1.0.0'],
  ];
  const need = fc.record({
    name: fc.constantFrom(...NAMES),
    range: fc.constantFrom('*', '>=2', '<2', '<3', '2.0.0', '3.0.0', '!=2.0.0').map((text) => parseRange(text)!),
  });

  it('meets every need whenever trying all combinations can', async () => {
    const world = fc.array(fc.array(need, { maxLength: 2 }), { minLength: 12, maxLength: 12 });
    const property = fc.asyncProperty(fc.array(need, { minLength: 1, maxLength: 3 }), world, async (wanted, needs) => {
      const all = NAMES.flatMap((name) => VERSIONS.map((version) => ({ name, version }))).map((parts, index) => {
        const self = {
          ...parts,
          own: needs[index]!,
          needs: async () => self.own.map((each) => ({ ...each, of: self })),
        };
        return self;
      });
      const holds = (chosen) =>
        [...wanted, ...chosen.flatMap(({ own }) => own)].every(({ name, range }) =>
          chosen.some((each) => each.name === name && range.admits(each.version)),
        );
      const combinations = NAMES.reduce(
        (sets, name) => sets.flatMap((set) => [set, ...all.filter((c) => c.name === name).map((c) => [...set, c])]),
        [[]],
      );
      const offer = async function* ([{ name }]) {
        yield* all.filter((each) => each.name === name);
      };
      const chosen = await resolve(wanted, offer, async () => new InputError('clash')).catch((error) => {
        assert.equal(error.message, 'clash');
      });
      assert.equal(chosen !== undefined, combinations.some(holds));
      if (chosen) assert.ok(holds(chosen));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('does not try other versions of collections that have no part in a clash', async () => {
    const asked = new Set<string>();
    const offer = async function* ([{ name }]) {
      for (const version of name === 'absent' ? [] : VERSIONS)
        yield { name, version, needs: async () => (asked.add(version), []) };
    };
    const wanted = [...NAMES, 'absent'].map((name) => ({ name, range: parseRange('*')! }));
    await assert.rejects(
      resolve(wanted, offer, async ([{ name }]) => new InputError(name)),
      /absent/,
    );
    assert.deepEqual([...asked], ['3.0.0']);
  });
});

describe('archives', () => {
  const link = (linkpath: string) => ({ type: 'SymbolicLink', linkpath }) as const;
  const unpacked = (bytes: Buffer, parent = scratchFiles({ 'a.tgz': bytes })) => {
    unpack(join(parent, 'a.tgz'), join(parent, 'out'), 'a.tgz');
    return join(parent, 'out');
  };

  for (const [name, bytes, message] of [
    ['a path that climbs', archive({ 'a/../../evil': '' }), /written outside/],
    ['an absolute path', archive({ '/nonexistent/evil': '' }), /written outside/],
    ['a link that climbs', archive({ up: link('..'), 'up/evil': '' }), /outside its folder/],
    ['an absolute link', archive({ passwords: link('/etc/passwd') }), /outside its folder/],
    [
      'a link that climbs through another',
      archive({ 'a/top': link('..'), up: link('a/top/..') }),
      /cannot be unpacked/,
    ],
    ['a hard link to the outside', archive({ evil: { type: 'Link', linkpath: '../a.tgz' } }), /outside its folder/],
    ['a device', archive({ disk: { type: 'BlockDevice' } }), /neither a file/],
    ['more than the limit', archive({ huge: { size: 2 ** 31 } }), /limit of 1 GiB/],
    ['half an archive', archive({ a: 'x'.repeat(9000) }).subarray(0, 60), /cannot be unpacked/],
    ['a web page', Buffer.from('<html>'.repeat(200)), /cannot be unpacked/],
  ] as const) {
    it(`are refused for ${name}`, () => {
      const parent = scratchFiles({ 'a.tgz': bytes });
      assert.throws(() => unpacked(bytes, parent), message);
      assert.deepEqual(readdirSync(parent), ['a.tgz', 'out']);
    });
  }

  it('keep links that stay inside, and lose special modes', () => {
    const folder = unpacked(archive({ 'bin/run': { mode: 0o6777 }, 'lib/run': link('../bin/run') }));
    assert.equal(statSync(join(folder, 'lib/run')).mode & 0o7777, 0o755 & ~process.umask());
  });

  it("are checked against a collection's own sums, and lose the files that have none", () => {
    const verified = (altered: object) => {
      const folder = unpacked(collectionArchive('a.b', '1.0.0', { altered }));
      verifyFiles(folder, 'a.b');
      return folder;
    };
    assert.throws(() => verified({ 'README.md': 'other' }), /Checksum mismatch for README.md/);
    assert.throws(() => verified({ 'FILES.json': '{}' }), /Checksum mismatch for FILES.json/);
    assert.equal(existsSync(join(verified({ 'plugins/extra.py': '' }), 'plugins/extra.py')), false);
  });
});
