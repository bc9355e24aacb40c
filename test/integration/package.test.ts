import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { packageFile } from '../../src/core/package-files.js';
import type * as Api from '../../src/index.js';
import { removeAbandonedLabs } from '../../src/lab/containers/removal.js';
import { connectEngine } from '../../src/lab/engine.js';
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
    cpSync(packageFile('docs/examples/pulumi-provider.ts'), join(cwd, 'pulumi-provider.ts'));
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
      await run(packageFile('node_modules/.bin/tsc'), ...flags, ...nodeTypes, 'program.ts', 'pulumi-provider.ts');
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
      assert.match(
        readFileSync(join(cwd, 'run.html'), 'utf8'),
        /The cluster <b>cluster.local<[^]*<b>node1:.etc.etcd.env<[^]*class="added">\+ETCD_HEARTBEAT_INTERVAL=.*200/,
      );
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

    it('can have a host replaced by a blank one, which apply makes a member again', async () => {
      await three.replace('node3');
      assert.notEqual((await three.exec('node3', ['test', '-e', '/var/lib/etcd'])).exitCode, 0);
      const { ok, findings } = await api.apply({ inventory: three.inventory, etcdOnly: true });
      assert.ok(ok, JSON.stringify(findings));
      assert.equal(await get('node3'), 'third');
    });

    it("are saved and restored, but only with a program's consent", async () => {
      const [inventory, file] = [one.inventory, join(cwd, 'one.db')];
      await one.etcdClient().put('key').value('saved');
      assert.equal((await api.snapshot({ inventory, file })).snapshot?.host, 'node1');
      await one.etcdClient().put('key').value('later');
      const asked: string[] = [];
      for (const confirm of [undefined, false, (losses) => (asked.push(...losses), 'yes' as never)]) {
        const { changed, findings } = await api.restore({ inventory, file, confirm });
        assert.deepEqual([changed, findings.at(-1).code], [0, 'confirmation-required']);
        assert.match(findings.at(-1).fix, /confirm: true/);
      }
      assert.match(asked.join(), /replace etcd's data on node1/);
      assert.equal((await api.reset({ inventory })).findings.at(-1).code, 'confirmation-required');
      assert.equal(await one.etcdClient().get('key').string(), 'later');
      assert.ok((await api.restore({ inventory, file, confirm: true })).ok);
      assert.equal(await one.etcdClient().get('key').string(), 'saved');
    });

    it('get new certificates, which status shows', async () => {
      const { inventory } = one;
      const before = await api.status({ inventory });
      assert.ok((await api.renewCertificates({ inventory })).changed > 0);
      const { members, certificates } = await api.status({ inventory });
      assert.deepEqual(
        members.map(({ state }) => state),
        ['healthy'],
      );
      const kept = certificates.filter(({ fingerprint }) =>
        before.certificates.some((old) => old.fingerprint === fingerprint),
      );
      assert.deepEqual(
        kept.map(({ path }) => path),
        ['/etc/ssl/etcd/ssl/ca.pem'],
      );
    });

    it('are taken away', async () => {
      await one.down();
      assert.ok(!existsSync(one.inventory));
      await assert.rejects(one.exec('node1', ['true']), api.TsprovError);
    });
  });

  describe('a lab', () => {
    async function assertGone(inventory: string) {
      await eventually(async () => assert.ok(!existsSync(dirname(inventory)), 'its folder stays'), 60);
      assert.match(await run(tsprov, 'lab', 'down', '--dir', dirname(inventory)), /^No hosts/);
    }

    it('of `lab run`, through the GitHub action, serves its program, passes on its exit code, and goes', async () => {
      const health =
        'curl -s --noproxy "*" --cacert $ETCDCTL_CACERT --cert $ETCDCTL_CERT --key $ETCDCTL_KEY $ETCDCTL_ENDPOINTS/health';
      const { inputs, runs } = parse(readFileSync(packageFile('action.yml'), 'utf8'));
      const given = {
        run: `echo $ANSIBLE_INVENTORY\n${health}\nexit 7`,
        nodes: '1',
        'etcd-only': 'true',
        logs: 'the logs',
      };
      const step = runs.steps.at(-1);
      const settings = Object.entries<string>(step.env).map(([variable, expression]) => {
        const [, name] = /^\$\{\{ inputs\.(\S+) \}\}$/.exec(expression)!;
        return `${variable}=${given[name] ?? inputs[name].default ?? ''}`;
      });
      const action = [
        ...settings,
        `GITHUB_ACTION_PATH=${cwd}/node_modules/tsprov`,
        'bash',
        '-eo',
        'pipefail',
        '-c',
        step.run,
      ];
      const { code, stdout } = await run('env', ...action).catch((error) => error);
      assert.equal(code, 7);
      assert.match(stdout, /"health":"true"/);
      await assertGone(stdout.split('\n')[0]);
      assert.match(readFileSync(join(cwd, 'the logs/node1/journal.log'), 'utf8'), /etcd\[\d+\]: .*ready to serve/);
    });

    it('of `lab run --keep` stays after a failure, with the settings of -e', async () => {
      const flags = ['--etcd-only', '--nodes', '1', '--keep', '-e', 'etcd_heartbeat_interval=123'];
      const { code, stderr } = await run(tsprov, 'lab', 'run', ...flags, '--', 'false').catch((error) => error);
      const [, dir] = /Remove it with: tsprov lab down --dir (\S+)/.exec(stderr) ?? assert.fail(stderr);
      try {
        assert.equal(code, 1);
        await removeAbandonedLabs(await connectEngine());
        assert.match(
          await run(tsprov, 'lab', 'ssh', '--dir', dir, 'node1', 'sudo cat /etc/etcd.env'),
          /INTERVAL=.?123/,
        );
      } finally {
        await run(tsprov, 'lab', 'down', '--dir', dir);
        rmSync(dir, { recursive: true });
      }
    });

    it('is not started for an image that is not there', async () => {
      const flags = ['--nodes', '1', '--load-image', 'tsprov-no-such:image'];
      const { code, stderr } = await run(tsprov, 'lab', 'run', ...flags, '--', 'true').catch((error) => error);
      assert.equal(code, 1);
      assert.match(stderr, /^ERROR! the container engine has no image tsprov-no-such:image/);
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
