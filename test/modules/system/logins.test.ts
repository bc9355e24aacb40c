import assert from 'node:assert/strict';
import fc from 'fast-check';
import { flagsOf } from '../../../src/modules/system/access/capabilities.js';
import { typesOfPort } from '../../../src/modules/system/kernel/seport.js';
import { switchLocale } from '../../../src/modules/system/locale-gen.js';
import { withLimit } from '../../../src/modules/system/pam/pam-limits.js';
import { editService, parseService } from '../../../src/modules/system/pam/pam-service.js';

describe('locale.gen', () => {
  const entry = 'en_US.UTF-8 UTF-8';
  for (const [title, before, isWanted, after] of [
    ['loses the comment sign once', [`# ${entry}`, `#${entry}`], true, [entry, `#${entry}`]],
    ['gets an entry that it lacks', ['# en_US ISO-8859-1'], true, ['# en_US ISO-8859-1', entry]],
    ['knows another spelling', ['en_US.utf8 UTF-8'], true, ['en_US.utf8 UTF-8']],
    [
      'has every copy turned off',
      [entry, 'en_US ISO-8859-1', entry],
      false,
      [`# ${entry}`, 'en_US ISO-8859-1', `# ${entry}`],
    ],
  ] as const)
    it(title, () => assert.deepEqual(switchLocale(before, entry, isWanted), after));
});

describe('a file of limits', () => {
  const limit = { domain: 'a', limit_type: 'soft', limit_item: 'nofile', value: '5', comment: '' };
  for (const [title, before, options, after] of [
    ["keeps the line's own comment", 'a soft nofile 1 # why\n', {}, 'a\tsoft\tnofile\t5\t# why\n'],
    [
      "gives a new line no other line's comment",
      'b soft nofile 1 # why',
      {},
      'b soft nofile 1 # why\na\tsoft\tnofile\t5\n',
    ],
    ['passes over a comment', '#a soft nofile 1\n', {}, '#a soft nofile 1\na\tsoft\tnofile\t5\n'],
    [
      'changes every line of the limit',
      'a soft nofile 5\na soft nofile 2\n',
      {},
      'a soft nofile 5\na\tsoft\tnofile\t5\n',
    ],
    ['takes -1 for unlimited', 'a soft nofile -1\n', { use_max: true }, 'a soft nofile -1\n'],
    ['reads CRLF', 'a soft nofile 5\r\n', {}, 'a soft nofile 5\r\n'],
  ] as const)
    it(title, () => assert.equal(withLimit(before, { ...limit, ...options }).text, after));
});

describe('a PAM service', () => {
  const target = { type: 'auth', control: 'required', module: 'a.so' };
  const added = { type: 'auth', control: 'optional', module: 'b.so' };
  const [a, b] = ['auth required a.so', 'auth       optional b.so\n'];
  for (const [title, before, state, wanted, after] of [
    ['keeps the comment above a rule', `# why\n${a}\n`, 'before', added, `# why\n${b}${a}\n`],
    ['finds the neighbour past a comment', `${b}# why\n${a}\n`, 'before', added, `${b}# why\n${a}\n`],
    ['ends a last line before it adds one', a, 'after', added, `${a}\n${b}`],
    ['removes all of a continued rule', `${a} x \\\n  y\n${b}`, 'absent', {}, b],
    ['does not continue a comment', `# why \\\n${a}\n`, 'absent', {}, '# why \\\n'],
    [
      'keeps a comment behind a rule',
      `${a} x # why\n`,
      'args_present',
      { arguments: ['y'] },
      'auth       required a.so x y # why\n',
    ],
    [
      'keeps blanks in brackets',
      `${a} [q=a b] x\n`,
      'args_absent',
      { arguments: ['x'] },
      'auth       required a.so [q=a b]\n',
    ],
    [
      'leaves the spacing of a rule that is right',
      'auth\trequired\ta.so  x\n',
      'updated',
      { arguments: ['x'] },
      'auth\trequired\ta.so  x\n',
    ],
  ] as const)
    it(title, () => assert.equal(editService(before, { state, target, wanted }).text, after));

  it('loses no character of any text', () => {
    const texts = fc
      .array(fc.constantFrom(a, ' ', '\\', '\n', '#', '[', ']', 'x', '\r'))
      .map((parts) => parts.join(''));
    fc.assert(
      fc.property(
        texts,
        (text) =>
          parseService(text)
            .map((line) => line.text)
            .join('') === text,
      ),
      { seed: 1 },
    );
  });
});

describe("a file's capabilities", () => {
  for (const [text, flags] of [
    ['cap_chown,cap_kill=ep', 'ep'],
    ['= cap_kill+pe', 'ep'],
    ['=ep cap_kill-e', 'p'],
    ['cap_kill=p+i', 'ip'],
    ['cap_kill=eip cap_kill=', ''],
    ['cap_chown=ep', ''],
  ])
    it(`'${text}' give cap_kill '${flags}'`, () => assert.equal(flagsOf('cap_kill', text), flags));
});

describe("SELinux's ports", () => {
  const listing = 'http_port_t      tcp      80, 8000-8010\nother_port_t   udp   80\nweb_port_t    tcp   8080, 80\n';
  for (const [port, types] of [
    ['80', ['http_port_t', 'web_port_t']],
    ['8000-8010', ['http_port_t']],
    ['8000', []],
  ] as const)
    it(`${port} has ${types.length} types`, () => assert.deepEqual(typesOfPort(listing, 'tcp', port), types));
});
