import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../../src/core/package-files.js';
import type * as Api from '../../src/index.js';
import { eventually } from '../support/cluster.js';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { packCheckout } from '../support/package.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('the package', function () {
  this.timeout(firstBuildTimeoutMs);
  const cwd = scratchFiles({});
  const run = async (program: string, ...args: string[]) => (await promisify(execFile)(program, args, { cwd })).stdout;
  const tsprov = join(cwd, 'node_modules/.bin/tsprov');
  let api: typeof Api;

  before('install the tarball, which needs no registry', async () => {
    cpSync(packageFile('test/integration/fixtures/consumer'), cwd, { recursive: true });
    const tarball = await packCheckout(cwd);
    await run('npm', 'install', '--no-audit', '--no-fund', '--offline', '--cache', scratchFiles({}), `./${tarball}`);
    api = await import(createRequire(join(cwd, 'package.json')).resolve('tsprov'));
  });

  describe('without hosts', () => {
    it('has its roles, licence and schema', async () => {
      assert.match(await run(tsprov, 'graph'), /etcd_pki/);
      assert.match(readFileSync(join(cwd, 'node_modules/tsprov/LICENSE'), 'utf8'), /Apache License/);
      assert.match(await run(process.execPath, '-p', "require('tsprov/schema.json').title"), /tsprov/);
    });

    it('compiles and runs a strict TypeScript program', async () => {
      const flags = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--types', 'node'];
      const nodeTypes = ['--typeRoots', packageFile('node_modules/@types')];
      await run(packageFile('node_modules/.bin/tsc'), ...flags, ...nodeTypes, 'program.ts');
      assert.equal(await run(process.execPath, 'program.js'), 'HELLO\nrole-group-empty\n');
    });
  });

  describe('two etcd labs in one process', () => {
    let [three, one]: Api.Lab[] = [];
    before(async () => {
      const variables = { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 };
      await Promise.all([
        api.lab({ etcdOnly: true, variables }).then((lab) => (three = lab)),
        api.lab({ etcdOnly: true, nodes: 1 }).then((lab) => (one = lab)),
      ]);
    });
    after(() => Promise.all([three?.down(), one?.down()]));
    const get = (host: string) =>
      three
        .etcdClient(host)
        .get('key')
        .options({ deadline: Date.now() + 2000 })
        .string();
    const put = (host: string, value: string) =>
      eventually(
        () =>
          three
            .etcdClient(host)
            .put('key')
            .value(value)
            .options({ deadline: Date.now() + 2000 })
            .exec(),
        30,
      );

    it('hold their own data', async () => {
      await three.etcdClient().put('key').value('first');
      assert.deepEqual([await get('node3'), await one.etcdClient().get('key').string()], ['first', null]);
    });

    it("are as their inventories describe, and take a program's checks", async () => {
      const options = { inventory: three.inventory, etcdOnly: true };
      const planned = await api.plan(options);
      assert.deepEqual([planned.ok, planned.changes], [true, []]);
      const check: Api.Check = {
        code: 'mine',
        run: async ({ hosts: [host] }) => {
          const { stdout } = await host.read(['id', '-un']);
          return [{ message: `${stdout.trim()} ${JSON.stringify(host.variable('etcd_election_timeout'))}`, fix: '' }];
        },
      };
      for (const call of [api.apply, api.plan, api.doctor]) {
        const { ok, findings } = await call({ ...options, checks: [check] });
        assert.deepEqual([ok, findings.find(({ code }) => code === 'mine')?.message], [false, 'root 1000']);
      }
    });

    it('give a page, with the diff of a change', async () => {
      const flags = ['--tags', 'etcd', '-e', 'etcd_heartbeat_interval=200', '--report', 'run.html', '--profile'];
      assert.match(await run(tsprov, 'apply', '-i', one.inventory, ...flags), /Critical path[^]*node1 +etcd: /);
      assert.match(readFileSync(join(cwd, 'run.html'), 'utf8'), /class="added">\+ETCD_HEARTBEAT_INTERVAL=.*200/);
    });

    it('can be partitioned and healed', async () => {
      await three.partition(['node1']);
      await put('node2', 'second');
      await assert.rejects(get('node1'));
      await three.heal();
      await eventually(async () => assert.equal(await get('node1'), 'second'), 60);
    });

    it('can lose a host and get it back', async () => {
      await three.stop('node3', { force: true });
      await put('node1', 'third');
      await three.start('node3');
      await eventually(async () => assert.equal(await get('node3'), 'third'), 60);
    });

    it('are taken away', async () => {
      await one.down();
      assert.ok(!existsSync(one.inventory));
      await assert.rejects(one.exec('node1', ['true']), api.TsprovError);
    });
  });

  describe('a lab', () => {
    async function assertGone(inventory: string) {
      await eventually(async () => assert.ok(!existsSync(dirname(inventory))), 60);
      assert.match(await run(tsprov, 'lab', 'down', '--dir', dirname(inventory)), /^No hosts/);
    }

    it('of `lab run` serves its program, passes on its exit code, and goes', async () => {
      const health =
        'curl -s --noproxy "*" --cacert $ETCDCTL_CACERT --cert $ETCDCTL_CERT --key $ETCDCTL_KEY $ETCDCTL_ENDPOINTS/health';
      const program = ['sh', '-c', `echo $ANSIBLE_INVENTORY; ${health}; exit 7`];
      const { code, stdout } = await run(tsprov, 'lab', 'run', '--etcd-only', '--nodes', '1', '--', ...program).catch(
        (error) => error,
      );
      assert.equal(code, 7);
      assert.match(stdout, /"health":"true"/);
      await assertGone(stdout.split('\n')[0]);
    });

    it('goes when its process is killed', async () => {
      const program = `const { lab } = await import('tsprov');
        console.log((await lab({ etcdOnly: true, nodes: 1 })).inventory);
        process.kill(process.pid, 'SIGKILL');`;
      const { stdout } = await run(process.execPath, '--input-type=module', '-e', program).catch((error) => error);
      assert.match(stdout, /hosts\.yaml/);
      await assertGone(stdout.trim());
    });
  });
});
