import assert from 'node:assert/strict';
import type { AdoptedFiles } from '../../../src/cluster/spec/adoption.js';
import type { HostSpec } from '../../../src/cluster/spec/spec.js';
import { keepsProgram } from '../../../src/cluster/supply/adopted-programs.js';
import { keptOn } from '../../../src/cluster/takeover/kept.js';
import { adoptedFiles, hostSpec } from '../specs.js';

interface Found {
  readonly own?: Partial<AdoptedFiles>;
  readonly model?: Partial<AdoptedFiles>;
  readonly isOriginal?: boolean;
  readonly stated?: readonly string[];
}

function adoptedHost({ own, model = own, isOriginal = true, stated }: Found): HostSpec {
  const adoption = { isOriginal, own: adoptedFiles(own), model: adoptedFiles(model), stated: new Set(stated) };
  return hostSpec('a', {}, { adoption, kept: keptOn(adoption, []) });
}

describe('what an adopted host keeps', () => {
  const own = { programs: 'kubeadm\nrunc\nloopback\n', versions: 'kubeadm=1.33.4\nkubectl=1.33.4\n' };
  for (const [title, found, program, wanted, expected] of [
    ['a program of the wanted version', {}, 'kubeadm', '1.33.4', true],
    ['one of another version', {}, 'kubeadm', '1.34.3', false],
    ['one that tsprov installed', {}, 'kubectl', '1.33.4', false],
    ['one on a host that joined later', { isOriginal: false }, 'kubeadm', '1.33.4', false],
    ['one of an unknown version', {}, 'cni', '1.0.0', true],
    ['one of an unknown version, where a version is stated', { stated: ['runc_version'] }, 'runc', '1.0.0', false],
  ] as const)
    it(`${title}: ${expected}`, () => {
      const host = { ...adoptedHost({ own, ...found }), survey: { versions: {} } };
      assert.equal(keepsProgram(host, program, wanted), expected);
    });

  it("its peers' line for the balancer, unless it has one", () => {
    const model = { balancerNames: '10.9.9.9 lb.test' };
    assert.deepEqual(adoptedHost({ model }).kept.hostsLines, ['10.9.9.9 lb.test']);
    assert.deepEqual(adoptedHost({ own: model }).kept.hostsLines, []);
  });

  it('the values that run', () =>
    assert.equal(adoptedHost({ own: { etcd: 'ETCD_DATA_DIR=/data\n' } }).kept.values.get('etcd_data_dir'), '/data'));
});
