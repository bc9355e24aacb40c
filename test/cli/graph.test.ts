import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('tsprov graph', function () {
  this.timeout(300_000);
  const play = (name: string, needs?: string[]) => ({ name, hosts: 'all', vars: { tsprov_needs: needs } });
  const odd = 'say "hi" <b> \\N &lt;';
  const plays = [play(odd), play('b', []), play('c', []), play('d', ['b']), play('e'), play('f')];
  const graph = async (...args: string[]) =>
    (await tsprov(['graph', ...args], { cwd: scratchFiles({ 'site.yml': JSON.stringify(plays) }) })).stdout;

  it('shows the plays of apply with their roles', async () => {
    assert.match(await graph(), /^graph LR\n[^]*\["etcd<br>system, etcd_pki, etcd[^]*play0 --> play1/);
  });

  it('draws what each play waits for', async () => {
    const text = await graph('site.yml');
    assert.equal(
      text
        .match(/\d --> play\d/g)
        ?.join()
        .replaceAll(' --> play', ''),
      '01,02,13,24,34,45',
    );
    assert.ok(text.includes('["say #34;hi#34; #60;b#62; \\N #38;lt;"]'));
  });

  it('writes DOT in which Graphviz finds the names as they are', async () => {
    await needProgram('dot');
    const drawn = JSON.parse(
      String(execFileSync('dot', ['-Tjson'], { input: await graph('site.yml', '--format', 'dot') })),
    );
    assert.equal(drawn.edges.length, 6);
    assert.equal(drawn.objects[0]._ldraw_.find(({ text }) => text).text, odd);
  });
});
