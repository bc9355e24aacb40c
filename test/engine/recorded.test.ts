// The transcripts are ansible-core 2.18's, but 2.17's for async and magic-variables, and 2.20's for release-2.20.
// To record one: TSPROV_RECORD_FROM=FOLDER_OF_ANSIBLE mocha THIS_FILE -g NAME
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { transcriptOf, type Program } from './case.js';

const ansibleFolder = process.env.TSPROV_RECORD_FROM;
const tsprov: Program = (subcommand) => [process.execPath, packageFile('dist/cli.js'), subcommand];
const ansible: Program = (subcommand) => [join(ansibleFolder!, subcommand === 'exec' ? 'ansible' : 'ansible-playbook')];

describe('playbooks run as under Ansible', function () {
  this.timeout(300_000);
  for (const name of readdirSync(packageFile('test/engine/cases'))) {
    it(name.replace(/\.txt$/, ''), async () => {
      const caseText = readFileSync(packageFile(`test/engine/cases/${name}`), 'utf8');
      const recorded = packageFile(`test/engine/recorded/${name}`);
      if (ansibleFolder) writeFileSync(recorded, await transcriptOf(caseText, ansible));
      assert.equal(await transcriptOf(caseText, tsprov), readFileSync(recorded, 'utf8'));
    });
  }
});
