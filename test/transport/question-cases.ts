// What real tools say of absent and of unreadable files. The host's user must not be root, who may search any folder.
import assert from 'node:assert/strict';
import { memberDataIn } from '../../src/cluster/hosts/member-data.js';
import { readFiles } from '../../src/cluster/hosts/read.js';
import { sh } from '../../src/transport/command.js';
import type { HostReader } from '../../src/transport/host.js';
import { readAnswer, tryReading, Unread } from '../../src/transport/probe.js';
import { checked, enter, existing, fromFiles, hintFrom, linesMatching } from '../../src/transport/question.js';
import { namesIn, outputOf, searchFor, textOf, type Question } from '../../src/transport/question.js';

/** Reading the first page of a process's memory is a real I/O error. */
const SET_UP = sh`set -e; cd "$(mktemp -d)"; pwd
  printf a > file; : > empty; ln -s nowhere dangling; ln -s loop loop; ln -s /proc/self/mem damaged
  mkdir -p closed unlisted/member/wal fresh/member/wal; printf b > closed/file; : > unlisted/member/wal/0.wal
  chmod 0 closed; chmod 100 unlisted/member/wal`;

const DENIED = /Permission denied/;
const IO_ERROR = /(Input\/output|I\/O) error/;

export function questionTests(host: () => HostReader): void {
  let dir: string;
  before(async () => (dir = (await readAnswer(host(), outputOf('a folder', SET_UP))).trim()));
  after(() => host().read(sh`chmod -R u+rwx ${dir}; rm -rf ${dir}`));
  const at = (name: string) => `${dir}/${name}`;
  const search = (command: ReturnType<typeof sh>) => searchFor('it', sh`${enter(dir)}; ${command}`);

  const cases: [string, () => Question, string | RegExp][] = [
    ['an absent file', () => textOf(at('none')), ''],
    [
      'the files that exist among absent ones',
      () => textOf(at('none'), at('file'), at('file/below'), at('dangling')),
      'a',
    ],
    ['a file in a folder that cannot be searched', () => textOf(at('closed/file')), DENIED],
    ['an I/O error among absent files', () => textOf(at('none'), at('damaged'), at('other')), IO_ERROR],
    ['a folder in the place of a file', () => textOf(at('fresh')), /Is a directory|Input\/output error/],
    ['a loop of links', () => existing([at('loop')]), /symbolic link/i],
    ['paths that do not exist', () => existing([at('none'), at('dangling')]), ''],
    ['a path that cannot be looked for', () => existing([at('none'), at('closed/file')]), DENIED],
    ['an absent folder', () => namesIn(at('none')), ''],
    ['a folder that cannot be listed', () => namesIn(at('closed')), DENIED],
    ['a file without the line', () => linesMatching('x', at('file')), ''],
    ['a line of an absent file', () => linesMatching('x', at('none')), ''],
    ['a line of a file that cannot be read', () => linesMatching('x', at('closed/file')), DENIED],
    ['an absent file in a pipeline', () => search(sh`cat none | cut -c1`), ''],
    ['an I/O error in a pipeline', () => search(sh`cat damaged | cut -c1`), IO_ERROR],
    ['a missing program in a pipeline', () => search(sh`PATH=/usr/bin:/bin; no-such-tool | cut -c1`), /not found/],
    ['a missing program by its path', () => fromFiles('it', sh`${at('none')} x`), /not found|No such file/],
    ['a program that fails in silence', () => fromFiles('it', sh`false`), /exit code 1, and no message/],
    ['a program that is killed', () => search(sh`sh -c 'kill -KILL $$'`), /Killed|137/],
    ['an absent folder to search in', () => search(sh`${enter('none')}; echo inside`), ''],
    ['a closed folder to search in', () => search(sh`${enter('closed')}; echo inside`), DENIED],
    ["a checked program's warning", () => search(sh`${checked(sh`echo hm >&2; echo x`)} | cat`), 'x\n'],
    ["a checked program's no", () => search(sh`${checked(sh`echo hm >&2; exit 2`, [2])} | cat`), ''],
    ['a checked program that misses a file', () => search(sh`${checked(sh`cat none`)} | cat`), /No such file.*code 1/],
    ['a hint that fails', () => hintFrom('it', sh`echo x; cat ${at('closed/file')}`), 'x\n'],
    ['a member without a folder', () => memberDataIn(at('none')), ''],
    ['a member without a log', () => memberDataIn(at('fresh')), ''],
    ['a member whose folder cannot be searched', () => memberDataIn(at('closed')), DENIED],
    ['a member whose logs cannot be listed', () => memberDataIn(at('unlisted')), DENIED],
  ];
  for (const [title, question, expected] of cases)
    it(`${title} is ${typeof expected === 'string' ? 'an' : 'no'} answer`, async () => {
      const { answer, next } = await tryReading(host(), { answer: question(), next: outputOf('more', sh`echo on`) });
      assert.equal(next, 'on\n');
      if (typeof expected === 'string') return assert.equal(answer, expected);
      assert.ok(answer instanceof Unread, `answered ${JSON.stringify(answer)}`);
      assert.match(answer.sentence, expected);
    });

  it('tells an empty file from an absent one, and names the host and the file that cannot be read', async () => {
    const files = await readFiles(host(), ['file', 'empty', 'none'].map(at));
    assert.deepEqual(Object.fromEntries(files), { [at('file')]: 'a', [at('empty')]: '' });
    await assert.rejects(readFiles(host(), ['none', 'closed/file'].map(at)), ({ findings: [found, ...others] }) => {
      assert.deepEqual([found.code, found.hosts, others], ['read-failed', [host().name], []]);
      assert.ok(found.message.startsWith(`could not read ${at('closed/file')} on ${host().name}: `));
      return DENIED.test(found.message);
    });
  });
}
