import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseFolders, readFoldersCommand } from '../../../src/cluster/hosts/folders.js';
import { parseListeners } from '../../../src/cluster/hosts/listeners.js';
import { hostSpec } from '../specs.js';

describe("a host's listeners", () => {
  it('are read back from what ss prints, whatever their owners are called', () => {
    const address = fc.oneof(fc.ipV4(), fc.constantFrom('*', '::', 'fd00::1'));
    const program = fc.stringMatching(/^[\w ():,.-]{1,15}$/);
    const listener = fc.record({ address, port: fc.integer({ min: 1, max: 65535 }), program });
    const property = fc.property(fc.array(listener), (listeners) => {
      const rows = listeners.map((each, pid) => {
        const host = each.address.includes(':') ? `[${each.address}]` : each.address;
        return `LISTEN 0  4096  ${host}:${each.port}   *:*  users:(("${each.program}",pid=${pid},fd=3),("init",pid=1,fd=9))`;
      });
      assert.deepEqual(
        parseListeners(rows.join('\n')).map((found) => [found.address, found.port, found.owner?.program]),
        listeners.map((each) => [each.address, each.port, each.program]),
      );
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a host's folders", () => {
  it('are measured where they will be made, and a file in the way is noticed', () => {
    const dir = mkdtempSync(join(tmpdir(), 'tsprov $(x) '));
    try {
      writeFileSync(join(dir, 'file'), '');
      const { settings } = hostSpec('node1', { bin_dir: join(dir, 'a/b'), etcd_data_dir: join(dir, 'file/etcd') });
      const folders = parseFolders(execFileSync('sh', ['-c', readFoldersCommand(settings).text], { encoding: 'utf8' }));
      const [programs, data] = [folders.get(settings.bin_dir)!, folders.get(settings.etcd_data_dir)!];
      assert.deepEqual([programs.existing, programs.isWritable, data.isWritable], [dir, true, false]);
      assert.ok(programs.freeBytes > 0 && programs.mountOptions.includes('rw'));
    } finally {
      rmSync(dir, { recursive: true });
    }
  });
});
