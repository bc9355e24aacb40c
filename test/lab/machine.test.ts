import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildOnce, labCacheDir } from '../../src/lab/cache.js';
import { addressNumber, freePrefixes, parseRoutes } from '../../src/lab/containers/networks.js';
import { machineFindings } from '../../src/lab/prerequisites.js';
import { chooseRoute } from '../../src/lab/route.js';
import { Publisher } from '../cluster/artifacts/publisher.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

describe('the lab on this machine', () => {
  const environment = process.env;
  beforeEach(() => {
    process.env = { ...environment, TSPROV_CACHE_DIR: scratchFiles({}), TSPROV_LAB_ARTIFACTS: '' };
  });
  afterEach(() => {
    process.env = environment;
  });

  describe('cache', () => {
    it('builds a recipe once for two builders, and again for another recipe', async () => {
      let builds = 0;
      const build = (recipe: string) =>
        buildOnce('thing', recipe, {}, async (dir) => writeFileSync(join(dir, 'build'), String(++builds)));
      const dirs = [...(await Promise.all([build('a'), build('a')])), await build('b')];
      assert.deepEqual(
        dirs.map((dir) => readFileSync(join(dir, 'build'), 'utf8')),
        ['1', '1', '2'],
      );
    });

    it('keeps nothing of a build that fails', async () => {
      await assert.rejects(
        buildOnce('thing', 'a', {}, () => Promise.reject(new Error('broke'))),
        /broke/,
      );
      assert.deepEqual(readdirSync(labCacheDir()), []);
    });
  });

  describe('route', () => {
    it('is the publishers only if all answer, unless the variable decides', async () => {
      const [up, down] = [await new Publisher().start(), await new Publisher().start()];
      await down.stop();
      try {
        assert.equal(await chooseRoute({}, [up.url]), 'publishers');
        assert.equal(await chooseRoute({}, [up.url, down.url]), 'packages');
        process.env.TSPROV_LAB_ARTIFACTS = 'packages';
        assert.equal(await chooseRoute({}, [up.url]), 'packages');
        process.env.TSPROV_LAB_ARTIFACTS = 'debian';
        await assert.rejects(chooseRoute({}, []), inputError('', /'packages' or 'publishers'/));
      } finally {
        await up.stop();
      }
    });
  });

  describe('address range', () => {
    const range = (base: string, mask: string) => ({ base: addressNumber(base), mask: addressNumber(mask) });

    it("reads the kernel's routes, but not the default ones", () => {
      const row = (destination: string, mask: string) =>
        `eth0\t${destination}\t00000000\t0001\t0\t0\t0\t${mask}\t0\t0\t0`;
      const table = ['Iface', row('00000000', '00000000'), row('00000080', '00000080'), row('00004D0A', '0000FFFF')];
      assert.deepEqual(parseRoutes(`${table.join('\n')}\n`), [range('10.77.0.0', '255.255.0.0')]);
    });

    it('avoids wider and narrower ranges that are in use', () => {
      const free = [...freePrefixes([range('10.0.0.0', '255.0.0.0'), range('172.30.5.77', '255.255.255.255')])];
      assert.equal(free.length, 511);
      assert.ok(!free.some((prefix) => prefix.startsWith('10.') || prefix === '172.30.5'));
    });
  });

  describe('prerequisites', () => {
    const fit = { hasBridgeNetfilter: true, inotifyInstances: 128, inotifyWatches: 65536, freeBytes: 2 ** 33 };
    for (const [change, expected] of [
      [{}, /^$/],
      [{ hasBridgeNetfilter: false }, /^error: sudo modprobe br_netfilter$/],
      [{ freeBytes: 2 ** 32 }, /^error: free some/],
      [{ inotifyInstances: 64 }, /^warning: .*max_user_instances=512$/],
      [{ inotifyWatches: 8192 }, /^warning: .*max_user_watches=524288$/],
    ] as const) {
      it(`judges ${JSON.stringify(change)} for three nodes`, () => {
        const findings = machineFindings({ ...fit, ...change }, 3);
        assert.match(findings.map(({ severity, fix }) => `${severity}: ${fix}`).join('\n'), expected);
      });
    }
  });
});
