import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { packageFile } from '../../src/core/package-files.js';
import { leastVersion } from '../../src/playbook/required-version.js';
import { scratchFiles } from '../support/scratch-files.js';

const COLLECTION = 'collections/ansible_collections/acme/base';
const runtime = '---\nrequires_ansible: ">=2.19,<2.30"\n';
const play = (body: string) => `- {hosts: localhost, gather_facts: false, ${body}}\n`;

const PROJECTS: Record<string, Record<string, string>> = {
  'the project itself': { 'meta/runtime.yml': runtime, 'playbooks/site.yml': play('tasks: []') },
  "a role's collection": {
    [`playbooks/${COLLECTION}/meta/runtime.yml`]: runtime,
    [`playbooks/${COLLECTION}/roles/web/tasks/main.yml`]: '[]',
    'playbooks/site.yml': play('roles: [acme.base.web]'),
  },
  "a module's collection": {
    [`playbooks/${COLLECTION}/meta/runtime.yml`]: runtime,
    [`playbooks/${COLLECTION}/plugins/modules/poke.sh`]: '#!/bin/sh\necho {}\n',
    'playbooks/site.yml': play('tasks: [acme.base.poke: {}]'),
  },
};

function run(files: Record<string, string>, settings: Record<string, string> = {}) {
  const cwd = scratchFiles(files);
  const args = [packageFile('dist/cli.js'), 'playbook', 'playbooks/site.yml'];
  return spawnSync(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...settings },
    encoding: 'utf8',
  });
}

describe('requires_ansible', () => {
  for (const [requirement, least] of [
    ['>=2.19', '2.19.0'],
    ['>= 2.9.10, <2.21', '2.9.10'],
    ['>2.18.0', '2.18.1'],
    ['>=2.9,>=2.20.1,!=2.21.0', '2.20.1'],
    ['~=2.19.0', '2.19.0'],
    ['<=2.17', undefined],
    ['', undefined],
  ])
    it(`'${requirement}' starts at ${least}`, () => assert.equal(leastVersion(requirement!), least));

  for (const [name, files] of Object.entries(PROJECTS))
    it(`of ${name} says what to set, until that is set`, () => {
      const { stderr, status } = run(files);
      assert.match(stderr, /runtime\.yml:2: .*Set TSPROV_ANSIBLE_VERSION=2\.19\.0\./);
      assert.equal(status, 0);
      assert.doesNotMatch(run(files, { TSPROV_ANSIBLE_VERSION: '2.19' }).stderr, /runtime\.yml/);
    });

  it('stops the run if the configuration says so', () => {
    const { stderr, stdout } = run(PROJECTS['the project itself']!, {
      ANSIBLE_COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH: 'error',
    });
    assert.match(stderr, /^ERROR! .*requires >=2\.19[^]*Fix: Set TSPROV_ANSIBLE_VERSION/m);
    assert.doesNotMatch(stdout, /PLAY/);
  });

  it('is not compared with a setting that is no version', () => {
    const { stderr, status } = run(PROJECTS['the project itself']!, { TSPROV_ANSIBLE_VERSION: 'latest' });
    assert.match(stderr, /^ERROR! TSPROV_ANSIBLE_VERSION is 'latest'/m);
    assert.equal(status, 1);
  });
});
