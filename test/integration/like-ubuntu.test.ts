import assert from 'node:assert/strict';
import { $ } from 'zx';
import { packageFile } from '../../src/core/package-files.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { becomeSettings, connectionSettings } from '../../src/transport/settings.js';
import { assertHealthyEtcd } from '../support/cluster.js';
import { labVariable } from '../support/lab-hosts.js';
import { passwordFlags, SUDO_PASSWORD, useLabLikeUbuntu } from '../support/like-ubuntu.js';
import { factsAndBecome } from './differential/facts-and-become.js';
import { replay } from './differential/scenario.js';
import { becomeTests } from './like-ubuntu/become.js';
import { homelessTests } from './like-ubuntu/homeless.js';
import { recordedCaseTests } from './like-ubuntu/recorded.js';
import { socketTests } from './like-ubuntu/sockets.js';
import { questionTests } from '../transport/question-cases.js';
import { uutilsTests } from './like-ubuntu/uutils.js';

describe('a host like Ubuntu 26.04', () => {
  const lab = useLabLikeUbuntu();
  let pool: ConnectionPool;
  before(() => (pool = new ConnectionPool()));
  after(() => pool?.close());

  /** As root through sudo-rs, unless the variables say otherwise. */
  function hostWith(variables = {}) {
    const given = { ansible_become: true, ansible_become_password: SUDO_PASSWORD, ...variables };
    const ofLab = labVariable(lab(), 'node1');
    const variable = (name) => (name in given ? given[name] : ofLab(name));
    return pool.host(connectionSettings('node1', variable), becomeSettings('node1', variable));
  }

  it("has uutils, sudo-rs, GNU's cp and a time zone", async () => {
    const said = await lab().output(
      'node1',
      'readlink /usr/bin/head /usr/bin/stat; sudo -V 2>&1; cp --version; date +%z',
    );
    assert.match(said, /^(\/usr\/bin\/coreutils\n){2}sudo-rs [^]*GNU coreutils[^]*\+0[12]00$/);
  });

  describe('facts-and-become, compared with Ansible', () => {
    replay(factsAndBecome, lab, {
      flags: () => passwordFlags(lab()),
      adapt: (recording) =>
        recording.replaceAll('"bookworm"', '"trixie"').replaceAll('_version": "12"', '_version": "13"'),
    });
  });

  describe('modules do what Ansible was recorded doing', () => recordedCaseTests(hostWith));
  describe('where uutils differ from GNU', () => uutilsTests(lab, hostWith));
  describe('absent and unreadable files', () => questionTests(() => hostWith({ ansible_become: false })));
  describe('sockets', () => socketTests(lab, hostWith));
  describe('become', () => becomeTests(lab, hostWith));
  describe('a user who cannot write to their home', () => homelessTests(lab));

  it('gets etcd from apply -K', async function () {
    this.timeout(180_000);
    const apply = [packageFile('dist/cli.js'), 'apply', '-i', lab().inventory, '--tags', 'etcd', '-K', '--json'];
    const changes = async () => {
      const { stdout, stdall, exitCode } = await $({
        input: `${SUDO_PASSWORD}\n`,
        nothrow: true,
        quiet: true,
      })`${process.execPath} ${apply}`;
      assert.equal(exitCode, 0, stdall);
      return JSON.parse(stdout).changed;
    };
    assert.ok((await changes()) > 0);
    await assertHealthyEtcd(lab(), 1);
    assert.equal(await changes(), 0);
  });
});
