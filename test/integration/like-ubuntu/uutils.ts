import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { useLocalHost } from '../../modules/support/run-module.js';

export function uutilsTests(lab, hostWith) {
  const local = useLocalHost();
  const root = (script: string) => lab().output('node1', `set -e; mkdir -p /srv/u; cd /srv/u; ${script}`);
  async function run(module, args, through = hostWith()) {
    const result = await local.run(module, args, { through });
    assert.ok(!result.failed, result.msg);
    return result;
  }

  for (const ansible_become of [true, false]) {
    it(`gathers all facts as ${ansible_become ? 'root' : 'a user'}, past the files that cannot be read`, async () => {
      const { ansible_facts: facts } = await run('setup', {}, hostWith({ ansible_become }));
      assert.deepEqual(
        [
          facts.ansible_memtotal_mb,
          facts.ansible_processor_vcpus,
          facts.ansible_lo.mtu,
          facts.ansible_ssh_host_key_ed25519_public,
        ],
        [
          Math.floor(os.totalmem() / 2 ** 20),
          os.cpus().length,
          65_536,
          await root('cut -d " " -f 2 /etc/ssh/ssh_host_ed25519_key.pub'),
        ],
      );
      assert.deepEqual(
        Object.keys(facts.ansible_devices).sort(),
        (await root('ls /sys/block')).split('\n').filter(Boolean).sort(),
      );
      const { tz, tz_dst, tz_offset } = facts.ansible_date_time;
      assert.deepEqual([tz, tz_dst], [{ '+0100': 'CET', '+0200': 'CEST' }[tz_offset], 'CEST']);
    });
  }

  it("sets a file's times in the host's time zone, once", async () => {
    const args = { path: '/srv/u/timed', modification_time: '202007020304.05', access_time: '202001020304.05' };
    await root('true >timed');
    assert.equal((await run('file', args)).changed, true);
    const { stat } = await run('stat', { path: args.path, get_checksum: false });
    const seconds = (time: string) => Date.parse(time) / 1000;
    assert.deepEqual([stat.mtime, stat.atime], [seconds('2020-07-02T01:04:05Z'), seconds('2020-01-02T02:04:05Z')]);
    assert.equal((await run('file', args)).changed, false);
  });

  it('reads a time before 1970 to the fraction', async () => {
    await root('true >old');
    await root(
      `mkdir t; tar --format=posix --mtime='1960-01-01 00:00:00.25 UTC' -cf - old | tar -C t -xf - 2>/dev/null`,
    );
    assert.equal(
      (await run('stat', { path: '/srv/u/t/old' })).stat.mtime,
      Date.parse('1960-01-01T00:00:00.25Z') / 1000,
    );
  });

  it('makes and replaces links beneath a linked folder', async () => {
    await root('mkdir real one two; ln -s real linked; echo 1 >a; echo 2 >b');
    for (const src of ['../one', '../two']) await run('file', { path: '/srv/u/linked/soft', src, state: 'link' });
    for (const src of ['/srv/u/a', '/srv/u/b'])
      await run('file', { path: '/srv/u/linked/hard', src, state: 'hard', force: true });
    assert.equal(
      await root('readlink real/soft; cat real/hard; find real one two -mindepth 1 | sort'),
      '../two\n2\nreal/hard\nreal/soft',
    );
  });

  it("keeps the set-group-ID bit of a shared folder's new folders", async () => {
    await root('install -d -m 2775 -g adm shared');
    await run('file', { path: '/srv/u/shared/a/b', state: 'directory' });
    await run('lineinfile', { path: '/srv/u/shared/c/d/file', line: 'x', create: true });
    assert.equal(
      await root(`find shared -mindepth 1 -printf '%P %g %m\\n' | sort | xargs`),
      'a adm 2755 a/b adm 2755 c adm 2755 c/d adm 2755 c/d/file adm 644',
    );
  });

  it("gives a user's keys and restored home to their group too", async () => {
    await root('useradd -M -d /home/keyed keyed');
    await run('user', { name: 'keyed', generate_ssh_key: true, ssh_key_type: 'ed25519' });
    assert.equal(
      await root(`test -s /home/keyed/.ssh/id_ed25519; find /home/keyed -printf '%u:%g\\n' | sort -u`),
      'keyed:keyed',
    );
  });

  it('fetches every byte of a file with long lines', async () => {
    for (const size of [3_000_000, 2 ** 23, 20_000_000]) {
      const sum = await root(`{ seq 1000; head -c ${size} /dev/zero; } >long; truncate -s ${size} long; sha1sum <long`);
      const dest = join(local.folder, 'long');
      await run('fetch', { src: '/srv/u/long', dest, flat: true, validate_checksum: false });
      assert.equal(createHash('sha1').update(readFileSync(dest)).digest('hex'), sum.slice(0, 40));
    }
  });

  it('tells a path that is out of reach from one that is missing', async () => {
    await root('ln -s loop loop; install -d -m 700 private; ln -s private/x into');
    const through = hostWith({ ansible_become: false });
    const outcome = async (name, follow) => {
      const { msg, stat } = await local.run('stat', { path: `/srv/u/${name}`, follow }, { through });
      return msg ?? stat.exists;
    };
    assert.deepEqual(
      [
        await outcome('loop', false),
        await outcome('loop', true),
        await outcome('into', true),
        await outcome('none', true),
      ],
      [true, 'Too many levels of symbolic links', 'Permission denied', false],
    );
  });
}
