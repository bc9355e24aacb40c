import assert from 'node:assert/strict';
import { useLocalHost } from '../support/run-module.js';
import { needProgram } from '../../support/programs.js';

describe('expect', () => {
  const local = useLocalHost();
  const command = `sh -c 'test -t 0 && for i in 1 2; do printf "Name: "; read n; echo "got $n"; done'`;
  before(async () => {
    await needProgram('script');
  });

  it('answers each prompt on a terminal, without echo', async () => {
    const { stdout, rc } = await local.run('expect', { command, responses: { '(?i)name:': ['first', 'second'] } });
    assert.deepEqual([stdout, rc], ['Name: got first\r\nName: got second', 0]);
    assert.doesNotMatch(local.commands.join(), /first/);
  });

  it('fails when the answers run out or no prompt matches', async () => {
    assert.match(
      (await local.run('expect', { command, responses: { Name: ['a'] } })).msg,
      /^No remaining responses for 'Name'/,
    );
    assert.equal(
      (await local.run('expect', { command, responses: { Other: 'a' }, timeout: 0.2 })).msg,
      'command exceeded timeout',
    );
  });
});
