import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { onEveryHost } from '../support/cluster.js';
import { applyEtcd, chainOf, doctor, textOf } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { blamed, tsprovJson } from '../support/tsprov.js';

describe('doctor and preflight, when logins fail', function () {
  this.timeout(90_000);
  const lab = useLab({
    kind: 'systemd',
    nodes: 3,
    groups: { controlPlane: ['node1'], workers: ['node3'], etcd: ['node2'] },
  });
  const examine = (...args: string[]) => doctor(lab(), '--tags', 'etcd', ...args);

  async function during<T>(host: string, fault: string, mend: string, step: () => Promise<T>): Promise<T> {
    await lab().output(host, fault);
    return step().finally(() => lab().output(host, mend));
  }

  it('finds nothing wrong with bare hosts, and leaves them bare', async () => {
    assert.deepEqual(blamed(await examine()), []);
    const { members, findings } = await tsprovJson(['status', '-i', lab().inventory]);
    assert.deepEqual(findings, []);
    assert.deepEqual(
      (members as { state: string }[]).map(({ state }) => state),
      ['not-installed'],
    );
    assert.deepEqual(await onEveryHost(lab(), 'ls -d /var/lib/tsprov /etc/ssl/etcd 2>/dev/null; true'), ['', '', '']);
  });

  it('names the only etcd host when its sshd is down, and no waiver drops it', () =>
    during('node2', 'systemctl stop ssh', 'systemctl start ssh', async () => {
      const outcome = await tsprovJson(applyEtcd(lab(), '-e', '{"tsprov_waive": ["ssh-unreachable"]}'));
      assert.deepEqual(chainOf(outcome), ['ssh-unreachable node2']);
      assert.match(outcome.findings[0]!.source!, /hosts\.yaml:\d+/);
      assert.deepEqual(chainOf(await examine()), ['ssh-unreachable node2']);
    }));

  it('tells dropped packets from a refusal', () =>
    during('node2', 'iptables -I INPUT -p tcp --dport 22 -j DROP', 'iptables -D INPUT 1', async () => {
      const outcome = await examine();
      assert.deepEqual(chainOf(outcome), ['ssh-unreachable node2']);
      assert.match(outcome.findings[0]!.message, /timed out/);
    }));

  it('reports a refused key, a sudo password and a wrong address in one go', () =>
    during('node2', 'usermod --home /root ops', 'usermod --home /home/ops ops', () =>
      during(
        'node3',
        'sed -i s/NOPASSWD:/PASSWD:/ /etc/sudoers.d/ops',
        'sed -i s/PASSWD:/NOPASSWD:/ /etc/sudoers.d/ops',
        async () => {
          const unused = lab().host('node1').address.replace(/\d+$/, '199');
          const wrong = [
            '-e',
            JSON.stringify({ ip: `{{ '${unused}' if inventory_hostname == 'node1' else ansible_host }}` }),
          ];
          for (const outcome of [await tsprovJson(applyEtcd(lab(), ...wrong)), await examine(...wrong)]) {
            assert.deepEqual(blamed(outcome), [
              'ip-not-on-host node1',
              'ssh-auth-failed node2',
              'sudo-password-required node3',
            ]);
            assert.match(textOf(outcome, 'ssh-auth-failed'), /ops/);
            assert.ok(textOf(outcome, 'ssh-auth-failed').includes(lab().privateKey));
          }
        },
      ),
    ));

  it('names a host whose sudo refuses', () =>
    during('node3', 'mv /usr/bin/sudo /root/', 'mv /root/sudo /usr/bin/', async () => {
      assert.deepEqual(chainOf(await examine()), ['become-failed node3']);
    }));

  it('names a host whose key has changed, or is unknown', async () => {
    const known = await readFile(lab().knownHosts, 'utf8');
    const key = '/etc/ssh/ssh_host_ed25519_key';
    await during(
      'node3',
      `cp -p ${key} /root/key; rm ${key}*; ssh-keygen -q -N '' -t ed25519 -f ${key}; systemctl restart ssh`,
      `cp -p /root/key ${key}; rm ${key}.pub; systemctl restart ssh`,
      async () => {
        const outcome = await examine();
        assert.deepEqual(chainOf(outcome), ['ssh-host-key-mismatch node3']);
        assert.equal(new Set(textOf(outcome, 'ssh-host-key-mismatch').match(/SHA256:[\w+/]+/g)).size, 2);
      },
    );
    const others = known.split('\n').filter((line) => !line.includes(lab().host('node3').ssh.address));
    await writeFile(lab().knownHosts, others.join('\n'));
    const outcome = await examine('--ssh-extra-args', '-o StrictHostKeyChecking=yes').finally(() =>
      writeFile(lab().knownHosts, known),
    );
    assert.deepEqual(chainOf(outcome), ['ssh-host-key-unknown node3']);
  });

  it('names a host that turns every login away', () =>
    during(
      'node3',
      "echo 'MaxStartups 1' > /etc/ssh/sshd_config.d/few.conf; systemctl restart ssh",
      'rm /etc/ssh/sshd_config.d/few.conf; systemctl restart ssh',
      async () => {
        const { address, port } = lab().host('node3').ssh;
        const idle = connect(port, address);
        await once(idle, 'data');
        assert.deepEqual(chainOf(await examine().finally(() => idle.destroy())), ['ssh-connection-limit node3']);
      },
    ));

  it('goes through the host named bastion, and names it as the hop that fails', async () => {
    const [inventory, programs] = [join(lab().dir, 'behind.yaml'), join(lab().dir, 'programs')];
    const { all } = parse(await readFile(lab().inventory, 'utf8'));
    all.hosts.bastion = { ansible_host: lab().host('node3').address };
    delete all.vars.ansible_ssh_common_args;
    await writeFile(inventory, stringify({ all }));
    // Keeps the jump away from the known_hosts of whoever runs the test.
    await mkdir(programs);
    await writeFile(join(programs, 'ssh'), `#!/bin/sh\nexec /usr/bin/ssh -F '${lab().sshConfig}' "$@"\n`, {
      mode: 0o755,
    });
    const behind = () =>
      tsprovJson(['doctor', '-i', inventory, '--tags', 'etcd'], { env: { PATH: `${programs}:${process.env.PATH}` } });
    await during('node2', `iptables -I INPUT -s ${lab().gateway} -j DROP`, 'iptables -D INPUT 1', async () => {
      assert.deepEqual(blamed(await behind()), []);
    });
    const outcome = await during('node3', 'systemctl stop ssh', 'systemctl start ssh', behind);
    assert.deepEqual(blamed(outcome), ['ssh-unreachable node1', 'ssh-unreachable node2', 'ssh-unreachable node3']);
    assert.ok(textOf(outcome, 'ssh-unreachable').includes(lab().host('node3').address));
  });
});
