import assert from 'node:assert/strict';
import { dropInCheck } from '../../../../src/cluster/checks/host/drop-ins.js';
import { parseDropIns } from '../../../../src/cluster/hosts/drop-ins.js';
import { keptOn } from '../../../../src/cluster/takeover/kept.js';
import { adoptedFiles } from '../../specs.js';
import { findingsOf } from './readings.js';

const OWN = '/etc/systemd/system/kubelet.service.d/a.conf';
const PACKAGED = '/usr/lib/systemd/system/kubelet.service.d/a.conf';
const OF_ETCD = '/etc/systemd/system/etcd.service.d/a.conf';
const PROXY = '/etc/systemd/system/containerd.service.d/http-proxy.conf';

const line = (path: string, time = 100, size = 9) => `644 0:0 ${size} ${time} root:root ${path}\n`;
const takeoverAt = (time: number) => line('/var/lib/tsprov/has/inherited', time);
const adoption = (isOriginal: boolean) => ({
  adoption: { isOriginal, stated: new Set(), own: adoptedFiles(), model: adoptedFiles() },
});

describe('the drop-ins check', () => {
  for (const [title, listing, expected, roles = {}, situation = {}] of [
    ['those of two units', line(OF_ETCD) + line(OWN), [OF_ETCD, OWN]],
    ['one that hides another', line(OWN) + line(PACKAGED), [OWN]],
    ['one that is masked', line(OWN, 100, 0) + line(PACKAGED), []],
    ['of a unit that the host does not run', line(OF_ETCD) + line(OWN), [OWN], { isEtcd: false }],
    ['in a run that stops at etcd', line(OF_ETCD) + line(OWN), [OF_ETCD], {}, { withKubernetes: false }],
    ['when waived', line(OWN), [], {}, { settings: { tsprov_waive: ['unit-drop-in'] } }],
    ["a proxy's file in tsprov's own cluster", line(PROXY), [PROXY]],
    ['before a takeover', line(OWN), [], adoption(true)],
    ['older than the takeover', takeoverAt(200) + line(OWN), [], adoption(true)],
    ['newer than the takeover', takeoverAt(50) + line(PROXY) + line(OWN), [OWN], adoption(true)],
    ['on a host that joins an adopted cluster', line(PROXY) + line(OWN), [OWN], adoption(false)],
  ] as const)
    it(`${title}: ${expected.length} reported`, async () => {
      const dropIns = parseDropIns(listing);
      const host = 'adoption' in roles ? { ...roles, kept: keptOn(roles.adoption, dropIns) } : roles;
      const found = await findingsOf(dropInCheck, [{ roles: host, survey: { dropIns } }], situation);
      assert.deepEqual(
        found.map(({ message }) => /\/\S+\.conf/.exec(message)![0]),
        expected,
      );
    });
});
