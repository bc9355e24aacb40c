import assert from 'node:assert/strict';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { tryReading, type Unread } from '../../src/transport/probe.js';
import { hintFrom, outputOf, searchFor, textOf } from '../../src/transport/question.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { questionTests } from './question-cases.js';

describe('what counts as an answer', () => {
  const pool = new ConnectionPool({ emit() {} });
  const local = pool.host(connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined)));
  after(() => pool.close());

  const asNobody = process.getuid!() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
  for (const shell of ['sh', 'bash'])
    describe(`under ${shell}`, () => {
      const read = ({ text }, options) => local.read(sh`cd /; TMPDIR=/tmp ${asNobody} ${shell} -c ${text}`, options);
      questionTests(() => ({ name: 'here', read }) as never);
    });

  it('is nothing that a shell did not get to, not even a hint', async () => {
    const { first, broken, last } = await tryReading(local, {
      first: outputOf('the first', sh`echo a`),
      broken: searchFor('the second', sh`fi`),
      last: hintFrom('the last', sh`echo c`),
    });
    assert.notEqual(first, '');
    assert.match((broken as Unread).sentence, /^could not read the second on here: the shell ended.*syntax error/i);
    assert.equal((last as Unread).subject, 'the last');
  });

  const stale =
    "ERROR: ld.so: object '/lib/x.so' from /etc/ld.so.preload cannot be preloaded (cannot open shared object file): ignored.";
  const said: [exitCode: number, stderr: string, isAnswer: boolean][] = [
    [1, "cat: can't open '/x': No such file or directory", true],
    [1, 'cat: /x: No such file or directory (os error 2)', true],
    [1, 'cat: /proc/7/environ: No such process', true],
    [1, `${stale}\ncat: /x: No such file or directory`, true],
    [1, 'cat: /x: Stale file handle', false],
    [1, 'cat: /x: Transport endpoint is not connected', false],
    [1, 'cat: /No such file or directory: Structure needs cleaning', false],
    [
      0,
      'cat: error while loading shared libraries: libc.so.6: cannot open shared object file: No such file or directory',
      false,
    ],
    [2, 'sh: 1: Cannot fork', false],
    [2, '', false],
  ];
  for (const [exitCode, stderr, expected] of said)
    it(`is ${expected ? '' : 'not '}exit code ${exitCode} with ${JSON.stringify(stderr)}`, () => {
      const questions = [searchFor('it', sh``), ...(exitCode === 0 ? [] : [textOf('/x')])];
      for (const question of questions) assert.equal(question.isAnswered({ exitCode, stderr, stdout: '' }), expected);
    });
});
