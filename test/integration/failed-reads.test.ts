import assert from 'node:assert/strict';
import { assertHealthyEtcd, etcdctl, onEveryHost } from '../support/cluster.js';
import { applyEtcd, doctor, electQuickly, SSL, textOf } from '../support/faults.js';
import { labVariable } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { questionTests } from '../transport/question-cases.js';

const STATE = `systemctl show --value -p InvocationID etcd; ls /var/lib/etcd; cat /etc/etcd.env ${SSL}/*; ls /etc/kubernetes 2>&1; :`;
/** Reading the first page of a process's memory is a real I/O error. */
const DAMAGED = '/proc/self/mem';

describe('a read that fails', function () {
  this.timeout(180_000);
  const lab = useLab({ kind: 'systemd', nodes: 3, packages: ['busybox'] });
  const run = (...words: string[]) => tsprovJson([...words, '-i', lab().inventory]);

  before(async () => {
    await electQuickly(lab());
    await mustSucceed(applyEtcd(lab()));
  });

  /** Runs `step` while a path on the hosts leads to `target`, and sees that nothing has changed afterwards. */
  async function whileLinked(hosts: string[], path: string, target: string, step: () => Promise<void>) {
    const before = await onEveryHost(lab(), STATE);
    const each = (script: string) => Promise.all(hosts.map((host) => lab().output(host, script)));
    await each(`[ ! -e ${path} ] || mv ${path} /root/aside; ln -s ${target} ${path}`);
    await step().finally(() => each(`rm ${path}; [ ! -e /root/aside ] || mv /root/aside ${path}`));
    assert.deepEqual(await onEveryHost(lab(), STATE), before);
  }

  const cases: [string, string, string, RegExp][] = [
    ["the CA's key", `${SSL}/ca-key.pem`, DAMAGED, /could not read \S+ca-key.pem on node2: .*Input\/output error/],
    ["a member's certificate", `${SSL}/member-node2.pem`, DAMAGED, /member-node2.pem.*: Input\/output error/],
    ["etcd's settings", '/etc/etcd.env', DAMAGED, /etcd.env.*: Input\/output error/],
    [
      "a member's logs",
      '/var/lib/etcd/member/wal',
      'wal',
      /could not read etcd's data in \/var\/lib\/etcd on node2: .*symbolic links/,
    ],
    [
      "the record of etcd's start",
      '/var/lib/tsprov/started/etcd.service',
      DAMAGED,
      /etcd.service.*: Input\/output error/,
    ],
    ['systemctl', '/usr/local/sbin/systemctl', '/bin/false', /could not read systemd's jobs on node2: exit code 1/],
    ['ip', '/usr/local/sbin/ip', '/bin/false', /could not read the addresses on node2/],
  ];
  for (const [what, path, target, words] of cases)
    it(`of ${what} is named by apply and doctor, which blame nothing else and change nothing`, () =>
      whileLinked(['node2'], path, target, async () => {
        for (const outcome of [await tsprovJson(applyEtcd(lab())), await doctor(lab())]) {
          assert.deepEqual([...new Set(blamed(outcome))], ['read-failed node2']);
          assert.match(textOf(outcome, 'read-failed'), words);
        }
      }));

  it('of the CA on every host is not taken for a cluster without one', () =>
    whileLinked(['node1', 'node2', 'node3'], SSL, 'ssl', async () => {
      const outcome = await tsprovJson(applyEtcd(lab()));
      assert.deepEqual(blamed(outcome), ['read-failed node1', 'read-failed node2', 'read-failed node3']);
    }));

  it("of tsprov's own notes keeps reset from taking the host for clean", () =>
    whileLinked(['node3'], '/var/lib/tsprov/has', 'has', async () => {
      const outcome = await run('reset', '--yes');
      assert.equal(outcome.ok, false);
      assert.match(textOf(outcome, 'read-failed'), /node3/);
    }));

  it('leaves a healthy cluster behind', async () => {
    await assertHealthyEtcd(lab(), 3);
    assert.equal((await mustSucceed(applyEtcd(lab()))).changed, 0);
  });

  it('of an etcd that is down does not pass for a cluster that Kubernetes has never run on', async () => {
    const refusesNewKeys = async () => {
      await onEveryHost(lab(), 'systemctl stop etcd');
      const outcome = await run('plan');
      await onEveryHost(lab(), 'systemctl start --no-block etcd');
      await mustSucceed(applyEtcd(lab()));
      return outcome.findings.some(({ code }) => code === 'pki-files-missing');
    };
    assert.equal(await refusesNewKeys(), false);
    await etcdctl(lab(), 'node1', 'put /registry/namespaces/default x');
    assert.equal(await refusesNewKeys(), true);
  });

  it('of an etcd that is down does not pass for one without encrypted Secrets', async () => {
    await etcdctl(lab(), 'node1', 'put /registry/secrets/default/a k8s:enc:secretbox:v1:key1:x');
    await onEveryHost(lab(), 'systemctl stop etcd');
    const { findings } = await run('plan', '-e', 'kube_encrypt_secret_data=true');
    await onEveryHost(lab(), 'systemctl start --no-block etcd');
    assert.match(findings.map(({ message }) => message).join('\n'), /no control-plane host has \S+secrets_encryption/);
  });

  describe("with BusyBox's shell and tools", () => {
    const pool = new ConnectionPool();
    before(() => lab().output('node3', 'mkdir /srv/box; /bin/busybox --install -s /srv/box'));
    const host = () => {
      const remote = pool.host(connectionSettings('node3', labVariable(lab(), 'node3')));
      const read = (command, options) => remote.read(sh`PATH=/srv/box sh -c ${command.text}`, options);
      return { name: 'node3', read } as never;
    };
    questionTests(host);
    after(() => pool.close());
  });
});
