import assert from 'node:assert/strict';
import { join } from 'node:path';
import { surveyCluster } from '../../src/cluster/connect.js';
import { AS_ROOT } from '../../src/cluster/hosts/root.js';
import { roleVariables } from '../../src/cluster/role-variables.js';
import { packageFile } from '../../src/core/package-files.js';
import { TaskLog } from '../../src/operations/cluster-playbook.js';
import { withCluster } from '../../src/operations/open-cluster.js';
import { useLab } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';
import { mustSucceed } from '../support/tsprov.js';

/** The hosts share this machine's clock, so a unit that only notes its starts stands in for chrony. */
const STAND_IN = `mkdir /etc/chrony; ln -s /bin/true /usr/sbin/chronyd
printf 'pool own.test iburst\\nsourcedir /run/chrony-dhcp\\nmakestep 1 3\\n' >/etc/chrony/chrony.conf
printf '[Service]\\nExecStartPre=sh -c "echo >>/run/starts"\\nExecStart=sleep infinity\\n[Install]\\nWantedBy=multi-user.target\\n' \
  >/etc/systemd/system/chrony.service`;
const OWN_RESOLVER = 'search own.test\nnameserver 127.0.0.9';

describe("the role of a host's system", function () {
  this.timeout(180_000);
  this.bail();
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  const output = (command: string) => lab().output('node1', command);

  /** Gives the number of tasks that changed something. */
  async function converge(variables: object, checkMode = false): Promise<number> {
    const folder = scratchFiles({ 'play.yml': '- {hosts: all, gather_facts: false, roles: [system]}' });
    const log = new TaskLog();
    const options = { inventory: [lab().inventory], extraVars: [JSON.stringify(variables)] };
    const { findings } = await withCluster({ ...options, emit: (event) => log.record(event) }, {}, async (open) => {
      const { cluster } = await surveyCluster(open.spec, (name) => open.run.hostAsRoot(name), open);
      open.run.setVariables('node1', new Map([...AS_ROOT, ...roleVariables(cluster)(cluster.hosts[0]!)]));
      await open.run.runPlaybooks([join(folder, 'play.yml')], { rolesPath: [packageFile('roles')], checkMode });
    });
    assert.deepEqual([...findings, ...log.failures], []);
    return log.changed;
  }

  /** A plan shows the change and makes none, and a second run finds none. */
  async function change(variables: object): Promise<void> {
    const disk = () => output("find /etc /var/lib/tsprov -printf '%p %T@\\n' | sort | cksum");
    const before = await disk();
    assert.ok((await converge(variables, true)) > 0);
    assert.equal(await disk(), before);
    assert.ok((await converge(variables)) > 0);
    assert.equal(await converge(variables), 0);
  }

  before(() =>
    output(
      `${STAND_IN}; echo '${OWN_RESOLVER}' >/etc/resolv.conf; mkdir -p /var/lib/tsprov /etc/dhcp/dhclient-enter-hooks.d`,
    ),
  );

  it('changes nothing unasked', async () => assert.equal(await converge({}), 0));

  it('runs the time service, and restarts it only for other servers', async () => {
    const state = () => output("grep -v '^#' /etc/chrony/chrony.conf; wc -l </run/starts; systemctl is-enabled chrony");
    await change({ ntp_enabled: true });
    assert.equal(await state(), 'pool own.test iburst\nsourcedir /run/chrony-dhcp\nmakestep 1 3\n1\nenabled');
    await change({ ntp_enabled: true, ntp_manage_config: true, ntp_servers: ['a.test iburst', 'b.test'] });
    assert.equal(await state(), 'makestep 1 3\nserver a.test iburst\nserver b.test\n2\nenabled');
    await change({ ntp_enabled: true, ntp_manage_config: true, ntp_servers: ['b.test'] });
    assert.equal(await state(), 'makestep 1 3\nserver b.test\n3\nenabled');
  });

  const leftovers = 'cat /etc/resolv.conf; ls /etc/dhcp/dhclient-enter-hooks.d';

  it("adds to the host's own resolver, and takes that away with the lines", async () => {
    await change({ searchdomains: ['a.test', 'own.test', 'b.test'], nameservers: ['127.0.0.8'] });
    assert.equal(
      await output(`{ ${leftovers}; } | grep -v '^#'`),
      `nameserver 127.0.0.8\n${OWN_RESOLVER}\nsearch a.test own.test b.test\ntsprov`,
    );
    await change({ searchdomains: ['c.test'] });
    assert.equal(await output("grep -v '^#' /etc/resolv.conf"), `${OWN_RESOLVER}\nsearch c.test own.test`);
    await change({});
    assert.equal(await output(leftovers), OWN_RESOLVER);
  });

  it('is undone by a reset', async () => {
    await change({ searchdomains: ['a.test'] });
    await mustSucceed(['reset', '-i', lab().inventory, '--yes']);
    assert.equal(await output(leftovers), OWN_RESOLVER);
  });
});
