import assert from 'node:assert/strict';
import { groupVariables } from '../../src/lab/group-variables.js';
import { specFrom } from '../cluster/specs.js';

describe("the settings of a lab's containers", () => {
  const gatesOf = async (hostsAre) =>
    (await specFrom(groupVariables(undefined, hostsAre).containers)).hosts[0].settings.kubelet_feature_gates;

  it('tell the kubelet of its user namespace under a rootless engine, and only there', async () => {
    assert.deepEqual(await gatesOf('rootless containers'), ['KubeletInUserNamespace=true']);
    assert.deepEqual(await gatesOf('containers'), []);
  });
});
