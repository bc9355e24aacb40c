import assert from 'node:assert/strict';
import { basename } from 'node:path';
import fc from 'fast-check';
import { InputError } from '../../src/core/errors.js';
import { formatPosition } from '../../src/core/source.js';
import { expandRanges } from '../../src/inventory/host-names.js';
import { readHostLine } from '../../src/inventory/sources/ini-lines.js';
import { InventoryListing } from '../../src/inventory/listing.js';
import { positionOf } from '../../src/values/positions.js';
import { quoteShellWord } from '../../src/values/shell-words.js';
import { pyStr } from '../../src/values/text.js';
import { inputError } from '../support/scratch-files.js';
import { loadFiles } from './support.js';

const where = (position) => basename(formatPosition(position));

describe('loading an inventory', () => {
  const refusals: [file: string, text: string, line: number | undefined, words: RegExp, code?: string][] = [
    ['h.ini', '[web]\n[site:children]\nwbe\n', 3, /Did you mean web\?/, 'group-undefined'],
    ['h.ini', '[web]\n[wbe:vars]\na=1\n', 2, /Did you mean web\?/, 'group-undefined'],
    ['h.ini', 'node1\n[site:children]\nnode1\n', 3, /is a host/, 'group-undefined'],
    ['h.ini', '# note\nall:\n  hosts:\n', 2, /Rename it to h\.yaml/],
    ['h.ini', '[web servers]\n', 1, /without blanks/],
    ['h.ini', '[web:child]\n', 1, /:children/],
    ['h.ini', '[web]\nw1 ip = 1\n', 2, /name=value/],
    ['h.ini', 'w1 a="open\n', 1, /quote/],
    ['h.ini', 'w1\u00a0ip=1\n', 1, /no-break/],
    ['h.ini', '[web]\n[web:vars]\nalone\n', 3, /name=value/],
    ['h.ini', '[a:children]\nb\n[b:children]\na\n', 4, /contain itself/],
    ['h.ini', 'w[01:100]\n', 1, /widths/],
    ['h.ini', 'w[1-3]\n', 1, /first:last/],
    ['h.ini', 'w[3:1]\n', 1, /empty/],
    ['h.ini', 'w[0:999]-[0:999]-[0:999]\n', 1, /limit of 100000/],
    ['h.yml', 'all:\n  hosts:\n    - a\n', 2, /without a dash/],
    ['h.yml', 'all:\n  hosts:\n    a\n    b\n', 2, /colon/],
    ['h.yml', 'all:\n  hosts:\n    a: 192.0.2.1\n', 3, /mapping of variables/],
    ['h.yml', 'all:\n  hosts:\n    101:\n', 3, /quotes/],
    ['h.yml', 'all:\n  host:\n    a:\n', 2, /Did you mean hosts\?/],
    ['h.yml', 'all:\n  hosts:\n    a:\n   b:\n', 4, /Invalid YAML/],
    ['h.yml', '- hosts: all\n', 1, /playbook/],
    ['h.toml', '[web]\nhosts = \n', 2, /TOML/],
    ['h.sh', '#!/bin/sh\necho no token >&2; exit 3\n', undefined, /exit code 3.*no token/],
    ['h.sh', '#!/bin/sh\necho \'{"web": {"hosts": "a"}}\'\n', undefined, /must be a list/],
  ];
  for (const [file, text, line, words, code = 'inventory-unparsable'] of refusals) {
    it(`refuses ${JSON.stringify(text)} in ${file}`, async () => {
      await assert.rejects(loadFiles({ [file]: text }), inputError(line ? `${file}:${line}` : file, words, code));
    });
  }

  it('refuses a source that does not exist', async () => {
    await assert.rejects(loadFiles({}, { sources: ['gone'] }), inputError('gone', /does not exist/));
  });

  it('names a variable file that holds no mapping', async () => {
    const { inventory } = await loadFiles({ hosts: 'h\n', 'group_vars/all.yml': 'a=1\n' });
    assert.throws(() => inventory.variableLayers('h'), inputError('all.yml:1', /name: value/));
  });

  it('remembers where hosts, groups, variables and comments were written', async () => {
    const { inventory } = await loadFiles({
      hosts: '[site:children]\nweb\n[web]\nw1 a="#" # ip=192.0.2.1\n[web:vars]\nb=1\n[db]\nw1\n',
      'host_vars/w1.yml': '---\nc: 1\n',
    });
    const origin = (name) =>
      positionOf(
        inventory.variableLayers('w1').findLast((layer) => layer.has(name))!,
        name,
      );
    assert.deepEqual(['a', 'b', 'c'].map(origin).map(where), ['hosts:4', 'hosts:6', 'w1.yml:2']);
    assert.deepEqual([inventory.hostPosition('w1'), inventory.groupPosition('web')].map(where), ['hosts:4', 'hosts:2']);
    assert.deepEqual(
      inventory.hostComments('w1').map(({ text }) => text),
      ['ip=192.0.2.1'],
    );
  });

  it('reads a file saved on Windows like a clean one', async () => {
    const clean = '[web]\nhôte a=é b=1\n[web:vars]\nc=x y\n';
    const listing = async (hosts) => new InventoryListing((await loadFiles({ hosts })).inventory).scriptFormat();
    const saved = `\ufeff${clean.replaceAll('\n', ' \t\r\n').replace(' a=', '\ta=')}`;
    assert.deepEqual(await listing(saved), await listing(clean));
  });

  it('reads the .ini files of a folder only if nothing else in it has hosts', async () => {
    const files = { 'i/a.ini': 'a\n', 'i/artifacts/admin.conf': 'kind: Config\n' };
    assert.deepEqual((await loadFiles(files, { sources: ['i'] })).inventory.hostNames(), ['a']);
    const { inventory } = await loadFiles({ ...files, 'i/b': 'b\n' }, { sources: ['i'] });
    assert.deepEqual(inventory.hostNames(), ['b']);
    assert.match(inventory.warnings[0].message, /a\.ini is skipped/);
  });
});

describe('an inventory during a run', () => {
  it('gives a new group its hosts, its place and its group_vars', async () => {
    const { inventory } = await loadFiles({ hosts: 'h\n', 'group_vars/late.yml': 'a: 1\n' });
    const value = () => new InventoryListing(inventory).hostVariables('h').get('a');
    assert.deepEqual([inventory.groupsOf('h'), inventory.match('late'), value()], [['ungrouped'], [], undefined]);

    assert.deepEqual([inventory.addToGroup('h', 'late'), inventory.addToGroup('h', 'late')], [true, false]);
    inventory.addHost('new');
    assert.deepEqual([inventory.groupsOf('h'), inventory.match('late'), value()], [['late'], ['h'], 1n]);
    assert.deepEqual(inventory.hostsOf('all'), ['new', 'h']);
  });

  it('has an implicit localhost with the variables of all, in no group', async () => {
    const { inventory } = await loadFiles({ hosts: 'h\n[all:vars]\na=1\n' });
    const variables = new InventoryListing(inventory).hostVariables('localhost');
    assert.deepEqual(Object.fromEntries(variables), { a: 1n, ansible_connection: 'local' });
    assert.deepEqual([inventory.match('all'), inventory.groupsOf('localhost')], [['h'], []]);
  });
});

describe('host lines', () => {
  it('expand a range to every step between its ends, padded alike', () => {
    const property = fc.property(fc.nat(99), fc.nat(200), fc.integer({ min: 1, max: 9 }), (first, span, stride) => {
      const pad = (number: number) => String(number).padStart(3, '0');
      const expected: string[] = [];
      for (let number = first; number <= first + span; number += stride) expected.push(`w${pad(number)}.x`);
      assert.deepEqual(expandRanges(`w[${pad(first)}:${pad(first + span)}:${stride}].x`), expected);
    });
    fc.assert(property, { seed: 5 });
  });

  it('keep any quoted text apart from the comment', () => {
    const property = fc.property(fc.string(), (tail) => {
      const { variables, comment } = readHostLine(`h a=${quoteShellWord(`x ${tail}`)} # it's`, { file: 'f' });
      assert.deepEqual([pyStr(variables!.get('a')!), comment], [`x ${tail}`, "it's"]);
    });
    fc.assert(property, { seed: 6, numRuns: 500 });
  });

  it('give hosts or an InputError for any text', () => {
    const line = fc.string({ unit: fc.constantFrom(...'h1:[]="\' #\\{(,'.split('')) });
    const property = fc.property(line, (text) => {
      try {
        return Array.isArray(expandRanges(readHostLine(text, { file: 'f' }).pattern));
      } catch (error) {
        return error instanceof InputError;
      }
    });
    fc.assert(property, { seed: 7, numRuns: 2000 });
  });
});
