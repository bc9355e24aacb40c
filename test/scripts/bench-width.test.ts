import assert from 'node:assert/strict';
import { builtinModules } from '../../src/modules/index.js';
import { builtinPlugins } from '../../src/template/builtin-plugins.js';
import { CLUSTER_CASES, OFFLINE_CASES, UNTIMED_COMMANDS } from '../bench/width/commands.js';
import { FILTER_CASES } from '../bench/width/filters.js';
import { CONTROLLER_CASES, HOST_CASES, OTHER_NAMES, UNTIMED_MODULES } from '../bench/width/modules.js';
import { isShort, measureBatch, NEAR } from '../bench/width/table.js';
import { tsprov } from '../support/tsprov.js';

const lastPart = (name: string): string => name.split('.').at(-1);

describe('the width benchmark', () => {
  it('has a case or a reason for each module', () => {
    const timed = [CONTROLLER_CASES, ...HOST_CASES].flatMap(Object.keys);
    const others = Object.keys(OTHER_NAMES).filter((name) => timed.includes(OTHER_NAMES[name]));
    assert.deepEqual(
      [...timed, ...others, ...Object.values(UNTIMED_MODULES).flat()].sort(),
      Object.keys(builtinModules).map(lastPart).sort(),
    );
  });

  it('has a case for each filter, under one of its names', () => {
    const { filters } = builtinPlugins();
    const timed = Object.values(FILTER_CASES).flatMap((cases) => cases.map(([name]) => filters.get(name)));
    const missing = [...filters].filter(([, filter]) => !timed.includes(filter)).map(([name]) => name);
    assert.deepEqual(missing, []);
  });

  it('has a case or a reason for each command', async () => {
    const commands = (await tsprov(['--help'])).stdout.match(/(?<=^ {2})\S+/gm);
    const timed = Object.keys({ ...OFFLINE_CASES, ...CLUSTER_CASES }).map((name) => name.split(' ')[0]);
    assert.deepEqual([...new Set(timed), ...Object.values(UNTIMED_COMMANDS).flat()].sort(), commands.sort());
  });

  it('reports what is behind its peer or outgrows its work, after two more runs', async () => {
    const seconds = {
      fine: (scale, tool) => (tool === 'peer' ? 2 : 1) * scale,
      behind: (scale, tool) => (tool === 'API' ? 3 : 2) * scale,
      square: (scale, tool) => (tool === 'peer' ? 1000 : scale * scale),
      unasked: () => assert.fail('the pattern leaves it out'),
    };
    const run = async (names, { scale }, tool) => new Map(names.map((name) => [name, seconds[name](scale, tool)]));
    const rows = await measureBatch({ names: Object.keys(seconds), settings: NEAR, run }, /^[fbs]/);
    assert.deepEqual(
      rows.map((row) => `${row.name} ${row.scale} ${isShort(row, rows)} ${row.samples.peer.length}`),
      [
        'fine 1 false 1',
        'fine 10 false 1',
        'behind 1 true 3',
        'behind 10 true 3',
        'square 1 false 1',
        'square 10 true 3',
      ],
    );
  });
});
