import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BASE_MODULES, IPVS_MODULES, parseSystem } from '../../../src/cluster/hosts/system.js';
import { parseUserland } from '../../../src/cluster/hosts/userland.js';

const nothing = { userland: '', kernels: '', selinux: '', hosts: '', hostsTemplate: '' };

describe("a host's system", () => {
  it('has its kernels read back, with dashes in the names of files', () => {
    const kernel = fc.record({
      release: fc.stringMatching(/^\d[\w.+-]{0,30}$/),
      modules: fc.subarray([...BASE_MODULES, ...IPVS_MODULES]),
    });
    const property = fc.property(kernel, kernel, fc.constantFrom('_', '-'), (running, newest, dash) => {
      fc.pre(running.release !== newest.release);
      const print = ({ release, modules }) =>
        [release, ...modules.map((name) => `/${name.replace('_', dash)}.ko`)].join(' ');
      const found = parseSystem({ ...nothing, kernels: `running ${print(running)}\nnewest ${print(newest)}\n` });
      assert.deepEqual([found.runningKernel, found.nextKernel], [{ ...running }, { ...newest }]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('keeps the SELinux policy that it is set up with', () => {
    const policyOf = (selinux: string) => parseSystem({ ...nothing, selinux }).selinuxPolicy;
    assert.deepEqual(['SELINUXTYPE=mls \n', 'SELINUXTYPE=\n', ''].map(policyOf), ['mls', undefined, undefined]);
  });

  it("has no tool taken from its distribution's name", () => {
    const name = fc.array(fc.constantFrom('missing', 'busybox', 'kernel', 'Linux', '"', '$(x)'), { minLength: 1 });
    const property = fc.property(name, (words) => {
      const found = parseUserland(`kernel Linux\nmissing ss\ndistribution "${words.join(' ')}"\n`);
      assert.deepEqual([found.distribution, found.missing, found.applets.BusyBox], [words.join(' '), ['ss'], []]);
    });
    fc.assert(property, { seed: 1 });
  });
});
