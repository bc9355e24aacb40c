import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { sh } from '../../src/transport/command.js';
import { UnreachableError } from '../../src/transport/errors.js';
import { assertDials, behavesAsHost, eventually } from './host-contract.js';
import { freePort, useSshd } from './sshd.js';

const assertWorks = async (host) => assert.equal((await host.read(sh`echo up`)).stdout, 'up\n');
const printOf = (file) => execFileSync('ssh-keygen', ['-lf', file], { encoding: 'utf8' }).split(' ')[1];

async function findingOf(host) {
  const error = await host.read(sh`true`).catch((thrown) => thrown);
  assert.ok(error instanceof UnreachableError, String(error));
  assert.deepEqual(error.findings[0].hosts, ['node1']);
  return error.findings[0];
}

describe('SSH against a real sshd', () => {
  const sshd = useSshd();
  const knowHost = (port, name) =>
    writeFileSync(sshd.path('known_hosts'), `[127.0.0.1]:${port} ${readFileSync(sshd.path(`${name}.pub`), 'utf8')}`);

  describe('as a Host', () => {
    behavesAsHost(async () => {
      writeFileSync(sshd.path('banner'), 'Authorised use only:');
      writeFileSync(sshd.path('.bashrc'), 'printf noise; printf "more:" >&2');
      return sshd.host(await sshd.start(`Banner=${sshd.path('banner')}`));
    });
  });

  for (const [client, variables] of Object.entries({ ssh2: {}, 'system ssh': { ansible_ssh_executable: 'ssh' } })) {
    describe(`with ${client}`, () => {
      it('dials by forwarding', async () => assertDials(sshd.host(await sshd.start(), variables)));
      it('dials by relay', async () => assertDials(sshd.host(await sshd.start('AllowTcpForwarding=no'), variables)));

      it('records a new host key, and stops with both fingerprints at a changed one', async () => {
        const server = await sshd.start();
        sshd.configure('HashKnownHosts yes');
        await assertWorks(sshd.host(server, variables));
        await assertWorks(sshd.host(server, { ...variables, ansible_ssh_common_args: '-oStrictHostKeyChecking=yes' }));
        assert.deepEqual(
          sshd.events.map(({ type, host }) => [type, host]),
          [['notice', 'node1']],
        );
        execFileSync('ssh-keygen', ['-F', `[127.0.0.1]:${server.port}`, '-f', sshd.path('known_hosts')]);

        sshd.keygen('old');
        knowHost(server.port, 'old');
        const { code, message } = await findingOf(sshd.host(server, variables));
        assert.equal(code, 'ssh-host-key-mismatch');
        for (const key of ['old', 'host']) assert.ok(message.includes(printOf(sshd.path(key))), message);
        await assertWorks(sshd.host(server, { ...variables, ansible_host_key_checking: false }));
      });

      it('refuses an unknown key under StrictHostKeyChecking', async () => {
        sshd.configure('StrictHostKeyChecking yes');
        assert.equal((await findingOf(sshd.host(await sshd.start(), variables))).code, 'ssh-host-key-unknown');
      });

      it('names the user and the key that were refused', async () => {
        const key = sshd.keygen('wrong');
        const host = sshd.host(await sshd.start(), { ...variables, ansible_ssh_private_key_file: key });
        const { code, message } = await findingOf(host);
        assert.equal(code, 'ssh-auth-failed');
        assert.ok(message.includes(`for ${userInfo().username} on`) && message.includes(key), message);
      });

      it('tells refusal, look-up and silence apart', async () => {
        assert.match((await findingOf(sshd.host({ port: await freePort() }, variables))).message, /refused/);
        const unnamed = sshd.host({ port: 22 }, { ...variables, ansible_host: 'no..name' });
        assert.match((await findingOf(unnamed)).message, /does not resolve/);
        const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
        sshd.onCleanUp(() => silent.close());
        await once(silent, 'listening');
        const waiting = sshd.host(silent.address(), { ...variables, ansible_ssh_timeout: 1n });
        assert.match((await findingOf(waiting)).message, /timed out/);
      });

      it('queues beyond MaxSessions', async () => {
        const host = sshd.host(await sshd.start('MaxSessions=2'), variables);
        const results = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => host.run(sh`sleep 0.1; echo ${n}`)));
        assert.equal(results.map(({ stdout }) => stdout.trim()).join(''), '123456');
      });

      it('decrypts a key with its passphrase', async () => {
        const key = sshd.keygen('locked', '-a', '1', '-N', 'open sesame');
        sshd.authorize('locked');
        const [server, locked] = [await sshd.start(), { ...variables, ansible_ssh_private_key_file: key }];
        assert.equal((await findingOf(sshd.host(server, locked))).code, 'ssh-auth-failed');
        await assertWorks(sshd.host(server, { ...locked, ansible_ssh_private_key_passphrase: 'open sesame' }));
      });
    });
  }

  it('asks for the type of host key that it knows', async () => {
    const server = await sshd.start(`HostKey=${sshd.keygen('ecdsa', '-t', 'ecdsa')}`);
    knowHost(server.port, 'ecdsa');
    await assertWorks(sshd.host(server));
    assert.deepEqual(sshd.events, []);
  });

  it('uses an agent', async () => {
    const environment = { SSH_AUTH_SOCK: sshd.path('agent') };
    const agent = spawn('ssh-agent', ['-D', '-a', environment.SSH_AUTH_SOCK]);
    sshd.onCleanUp(() => agent.kill());
    await eventually(() => existsSync(environment.SSH_AUTH_SOCK));
    execFileSync('ssh-add', ['-q', sshd.keygen('other'), sshd.path('key')], {
      env: { ...process.env, ...environment },
    });
    const variables = { ansible_ssh_private_key_file: sshd.keygen('wrong') };
    await assertWorks(sshd.host(await sshd.start(), variables, sshd.pool({ environment })));
  });

  it("turns to the system's ssh for a certificate, a PKCS#8 key and a post-quantum server", async () => {
    const [authority, certified] = [sshd.keygen('ca'), sshd.keygen('certified')];
    execFileSync('ssh-keygen', ['-q', '-s', authority, '-I', 'test', '-n', userInfo().username, `${certified}.pub`]);
    const server = await sshd.start(`TrustedUserCAKeys=${authority}.pub`);
    await assertWorks(sshd.host(server, { ansible_ssh_private_key_file: certified }));
    await assertWorks(sshd.host(await sshd.start('KexAlgorithms=sntrup761x25519-sha512@openssh.com')));
    const pkcs8 = sshd.keygen('pkcs8', '-t', 'ecdsa', '-m', 'PKCS8');
    sshd.authorize('pkcs8');
    await assertWorks(sshd.host(server, { ansible_ssh_private_key_file: pkcs8 }));
  });

  it('shares one bastion connection, for ProxyJump and for a ProxyCommand like that of kubespray', async () => {
    const [bastion, target] = [await sshd.start('MaxStartups=2'), await sshd.start()];
    sshd.configure(`Host gate\n HostName 127.0.0.1\n Port ${bastion.port}\n IdentityFile ${sshd.path('key')}`);
    const unchecked = '-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null';
    const command = `ssh ${unchecked} -W %h:%p -p ${bastion.port} 127.0.0.1 -i ${sshd.path('key')}`;
    for (const ansible_ssh_common_args of ['-J gate', `-o ProxyCommand="${command}"`]) {
      const pool = sshd.pool();
      await Promise.all(
        ['a', 'b', 'c'].map((name) => assertWorks(sshd.host(target, { ansible_ssh_common_args }, pool, name))),
      );
    }
    assert.deepEqual([bastion.logins(), target.logins()], [2, 6]);
    await assertWorks(sshd.host(target, { ansible_ssh_common_args: '-J gate,gate' }));
    await assertWorks(sshd.host(target, { ansible_ssh_common_args: `-o ProxyCommand="env ${command}"` }));
    const closed = sshd.host({ port: await freePort() }, { ansible_ssh_common_args: '-J gate' });
    assert.match((await findingOf(closed)).message, /from the jump host .*refused/);
    sshd.keygen('other');
    sshd.authorize('other');
    const denied = await findingOf(sshd.host(target, { ansible_ssh_common_args: '-J gate' }));
    assert.match(denied.message, /permission denied .* the jump host/);
  });

  it('is never turned away by a bastion that takes one login at a time', async () => {
    const [bastion, target, pool] = [await sshd.start('MaxStartups=1'), await sshd.start(), sshd.pool()];
    sshd.configure(`Host gate\n HostName 127.0.0.1\n Port ${bastion.port}\n IdentityFile ${sshd.path('key')}`);
    const behind = (_, index) => sshd.host(target, { ansible_ssh_common_args: '-J gate' }, pool, `node${index}`);
    await Promise.all(Array.from({ length: 20 }, behind).map(assertWorks));
    assert.deepEqual([bastion.logins(), target.logins()], [1, 20]);
    assert.doesNotMatch(bastion.log, /MaxStartups/);
  });

  it('gets every host in under MaxStartups', async () => {
    const [server, pool] = [await sshd.start('MaxStartups=1'), sshd.pool()];
    const blocker = connect(server.port, '127.0.0.1');
    await once(blocker, 'data');
    const logins = Promise.all(['a', 'b', 'c'].map((name) => assertWorks(sshd.host(server, {}, pool, name))));
    await eventually(() => server.log.includes('MaxStartups'));
    blocker.destroy();
    await logins;
  });

  it('ends an aborted command even with MaxSessions 1', async () => {
    const [host, controller] = [sshd.host(await sshd.start('MaxSessions=1')), new AbortController()];
    const waiting = sh`trap 'touch ended; exit' TERM; touch started; sleep 100 & wait`;
    const aborted = host.run(waiting, { cwd: sshd.folder, signal: controller.signal });
    await eventually(() => existsSync(sshd.path('started')));
    controller.abort(new Error('stop'));
    await assert.rejects(aborted, /stop/);
    assert.ok(existsSync(sshd.path('ended')));
    await assertWorks(host);
  });

  it('never sends a write twice, and logs in again after a loss', async () => {
    const server = await sshd.start();
    const host = sshd.host(server);
    const cut = sh`echo once >>${sshd.path('writes')}; kill -9 $PPID; sleep 1`;
    await assert.rejects(host.run(cut), UnreachableError);
    await assertWorks(host);
    assert.equal(readFileSync(sshd.path('writes'), 'utf8'), 'once\n');
    assert.equal(server.logins(), 2);
  });

  it('takes its lock again after a reconnect, and stops if another run has it', async () => {
    const [server, path] = [await sshd.start(), sshd.path('lock')];
    const [first, second] = [sshd.host(server), sshd.host(server)];
    await first.holdLock(path, 'first');
    await first.reconnect();
    await assertWorks(first);
    assert.equal((await second.holdLock(path, 'second')).holderText, 'first');
    await first.reconnect();
    await eventually(async () => (await second.holdLock(path, 'second')).held);
    await assert.rejects(first.run(sh`true`), ({ findings }) => findings[0].code === 'lease-lost');
  });

  it('reports an option that ssh does not know', async () => {
    const finding = await findingOf(sshd.host({ port: await freePort() }, { ansible_ssh_common_args: '-o Typo=1' }));
    assert.match(`${finding.code} ${finding.message}`, /ssh-config-invalid .*typo/i);
  });
});
