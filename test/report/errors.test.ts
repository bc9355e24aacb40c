import assert from 'node:assert/strict';
import { FindingsError } from '../../src/core/errors.js';
import { finding } from '../../src/core/findings.js';
import { describeError } from '../../src/report/errors.js';

describe("an error in Ansible's form", () => {
  it("keeps its lines, and lets no host's text move the cursor", () => {
    const said = { message: 'no shell:\u001b[2J\nbye', evidence: ['one\rtwo'], fix: 'Mend it.' };
    const error = new FindingsError([finding({ code: 'ssh-unreachable', hosts: ['node1'], ...said })]);
    assert.equal(describeError(error), 'ERROR! no shell: [2J\nbye\n  one two\n  Fix: Mend it.');
  });
});
