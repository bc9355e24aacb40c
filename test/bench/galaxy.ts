import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startGalaxy } from '../galaxy/server.js';
import { CLI, inScratchFolder, inSeconds, medians, printRow, ratio, timed } from './measure.js';

const [COLLECTIONS, FILES, REPEATS] = [8, 300, 3];

export function benchGalaxy(): Promise<void> {
  return inScratchFolder(async (scratch) => {
    const names = Array.from({ length: COLLECTIONS }, (_, index) => `bench.c${index}`);
    const versions = { '1.0.0': {}, '1.1.0': {}, '2.0.0': {} };
    const { url } = await startGalaxy({
      collections: Object.fromEntries(names.map((name) => [name, versions])),
      payload: Object.fromEntries(
        Array.from({ length: FILES }, (_, index) => [`plugins/m${index}.py`, `# line ${index}\n`.repeat(800)]),
      ),
    });
    const installing =
      (program: string, ...words: string[]) =>
      async () => {
        const home = mkdtempSync(join(scratch, 'home-'));
        const env = { HOME: home, ANSIBLE_COLLECTIONS_PATH: home, no_proxy: '*' };
        const run = await timed(program, [...words, 'collection', 'install', '-s', `${url}/api/`, ...names], { env });
        assert.equal(readdirSync(join(home, 'ansible_collections/bench')).length, COLLECTIONS);
        return run;
      };
    const peer = process.env.TSPROV_ANSIBLE;
    const works = [
      installing(process.execPath, CLI, 'galaxy'),
      ...(peer ? [installing(join(peer, 'ansible-galaxy'))] : []),
    ];
    const [ours, theirs] = await medians(REPEATS, works);
    printRow('tsprov galaxy', inSeconds(ours!.seconds));
    if (theirs) printRow('ansible-galaxy', inSeconds(theirs.seconds), ratio(theirs.seconds, ours!.seconds));
  });
}
