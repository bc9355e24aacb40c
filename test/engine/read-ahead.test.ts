import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFiles } from '../support/scratch-files.js';
import { play } from './support.js';

describe('a loop that reads ahead', () => {
  let folder: string;
  beforeEach(() => void (folder = scratchFiles({ a: 'x', b: 'x', c: 'x', d: 'x' })));

  /** The first letter of each item's status. */
  async function statuses(task, onItem = (_count: number) => {}) {
    let letters = '';
    await play(JSON.stringify([{ hosts: 'h1', vars: { folder }, tasks: [task] }]), {
      emit: (event) => event.type === 'item-result' && onItem((letters += event.status[0]).length),
    });
    return letters;
  }
  const dest = '{{ folder }}/{{ item[0] }}';

  it('sees what an earlier item has written', async () => {
    const loop = ['ax', 'bx', 'cy', 'cx', 'cx', 'ax', 'ay', 'ay'];
    assert.equal(await statuses({ copy: { dest, content: '{{ item[1] }}' }, loop }), 'ooccooco');
  });

  it('goes by the result that an earlier item has registered', async () => {
    const path = '{{ folder }}/{{ "absent" if (last.path | default("")).endswith("/c") else item }}';
    assert.equal(await statuses({ file: { path }, register: 'last', loop: ['a', 'b', 'c', 'd', 'a'] }), 'ooofo');
  });

  it('runs a lookup once, in its turn, and sees what that has done', async () => {
    const content = `{{ lookup('pipe', 'echo ran >>' ~ folder ~ '/log; rm ' ~ folder ~ '/d; echo x') if item == 'c' else 'x' }}`;
    const logged: boolean[] = [];
    const letters = await statuses({ copy: { dest, content }, loop: ['a', 'b', 'a', 'c', 'd'] }, () =>
      logged.push(existsSync(join(folder, 'log'))),
    );
    assert.deepEqual([letters, logged], ['ooooc', [false, false, false, true, true]]);
    assert.equal(readFileSync(join(folder, 'log'), 'utf8'), 'ran\n');
  });

  it("reads with each item's own environment", async () => {
    const task = { file: { path: '{{ folder }}/$NAME' }, environment: { NAME: '{{ item }}' } };
    assert.equal(await statuses({ ...task, loop: ['a', 'a', 'a', 'absent', 'b'] }), 'ooofo');
  });

  it('reports a wrong item only after those before it', async () => {
    const task = {
      file: { path: '{{ folder }}/{{ item.name }}' },
      loop: [{ name: 'a' }, { name: 'b' }, { name: 'c' }, {}],
    };
    assert.match(await statuses(task), /^ooof?$/);
  });

  for (const waiting of [{ loop_control: { pause: 0.01 } }, { until: 'true' }]) {
    it(`looks afresh with ${JSON.stringify(waiting)}`, async () => {
      const task = { copy: { dest, content: 'x' }, loop: ['a', 'b', 'c', 'd'], ...waiting };
      assert.equal(await statuses(task, (count) => count === 3 && writeFileSync(join(folder, 'd'), 'y')), 'oooc');
    });
  }
});
