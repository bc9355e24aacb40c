import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseStat, statusOf } from '../../../src/cluster/hosts/stat.js';
import { exposureOf } from '../../../src/cluster/pki/permissions.js';
import { sh } from '../../../src/transport/command.js';
import { scratchFiles } from '../../support/scratch-files.js';

describe("a key's or certificate's mode and owner", () => {
  for (const [found, wanted, access, expected] of [
    ['600 0:0', '0600', 'root', undefined],
    ['400 0:0', '0600', 'root', undefined],
    ['600 0:0', '0644', 'root', undefined],
    ['644 0:0', '0600', 'root', ['0600', undefined]],
    ['640 0:0', '0600', 'root', ['0600', undefined]],
    ['666 0:0', '0644', 'root', ['0644', undefined]],
    ['600 7:0', '0600', 'root', [undefined, 'root:root']],
    ['640 0:7', '0600', 'root', ['0600', 'root:root']],
    ['700 7:0', '0600', 'owner-and-group', undefined],
    ['640 0:7', '0600', 'owner-and-group', undefined],
    ['644 7:7', '0600', 'owner-and-group', ['0640', undefined]],
    ['666 7:7', '0644', 'owner-and-group', ['0664', undefined]],
  ] as const)
    it(`${found} for ${wanted}, open to ${access}: ${expected?.filter(Boolean).join(' ') ?? 'stays'}`, () => {
      const exposure = exposureOf(parseStat(`${found} 1 1 a:b /key\n`)[0]!, wanted, access);
      assert.deepEqual(exposure && [exposure.mode, exposure.owner], expected);
    });

  it('is read from files of any name, and a file that is not there is left out', () => {
    const name = fc.stringMatching(/^[a-z *'"$:é-]{1,12}$/);
    const property = fc.property(name, fc.integer({ min: 0, max: 0o777 }), (file, mode) => {
      const path = join(scratchFiles({ [file]: 'abc' }), file);
      chmodSync(path, mode);
      const { command } = statusOf('files', sh`${[`${path}.gone`, path]}`);
      const { stdout: output } = spawnSync('sh', ['-c', command.text], { encoding: 'utf8' });
      assert.deepEqual(
        parseStat(output).map((each) => [each.path, each.mode, each.size]),
        [[path, mode, 3]],
      );
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});
