import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('the search for a container engine', () => {
  it('has no image pulled, also from inside a container whose engine names no gateway', async () => {
    const folder = scratchFiles({});
    const asked: string[] = [];
    const engine = createServer(({ method, url }, response) => {
      asked.push(`${method} ${url}`);
      const isList = /\/(networks|containers\/json)(\?|$)/.test(url!);
      const answer = isList ? [] : { OperatingSystem: 'Linux', IndexServerAddress: '', Runtimes: {}, Labels: [] };
      response.writeHead(url!.includes('/images/') ? 404 : 200).end(JSON.stringify(answer));
    }).listen(join(folder, 'engine.sock'));
    await once(engine, 'listening');
    const env = { DOCKER_HOST: `unix://${folder}/engine.sock` };
    const { exitCode, stderr } = await tsprov(['lab', 'down', '--dir', folder], { env }).finally(() => engine.close());
    assert.equal(exitCode, 0, stderr);
    assert.ok(asked.includes('GET /info'), asked.join());
    assert.deepEqual(
      asked.filter((request) => request.startsWith('POST')),
      [],
    );
  });
});
