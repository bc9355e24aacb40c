import assert from 'node:assert/strict';
import { failureCause, type PodSigns } from '../../../src/cluster/components/kubelet/pod-failure.js';

const failedStart = (reason: string, text: string) =>
  String.raw`failed to \"StartContainer\" for \"kube-scheduler\" with ${reason}: \"${text}\"`;
const backOff = (time: string) =>
  failedStart('CrashLoopBackOff', `back-off ${time} restarting failed container=kube-scheduler pod=kube-scheduler-n1`);
const logged = (...errors: string[]) =>
  errors.map(
    (error) =>
      `E0101 04:24:58.123953 39765 pod_workers.go:1324] "Error syncing pod, skipping" err="${error}" pod="kube-system/kube-scheduler-n1"`,
  );
const backingOff = (...times: string[]) => logged(...times.map(backOff));

const NO_IMAGE = failedStart('ErrImagePull', 'not found');
const NO_MOUNT = failedStart('RunContainerError', 'error mounting /etc/a: not a directory');
const BAD_FLAG = 'Error: unknown flag: --fast';
const PORT_HELD = 'E0101 run.go:72] "command failed" err="listen tcp 127.0.0.1:10259: bind: address already in use"';
const apiFailure = (why: string) =>
  `F0101 06:54:08.007246 1 client.go:154] Get "https://127.0.0.1:6443/api/v1": ${why}`;
const API_AWAY = apiFailure('dial tcp 127.0.0.1:6443: connect: connection refused');
const API_UNTRUSTED = apiFailure('x509: certificate signed by unknown authority');
const LEASE_LOST = 'E0101 server.go:320] "Leaderelection lost"';

describe('whether a static pod has failed', () => {
  const cases: [name: string, signs: Partial<PodSigns>, cause: string | undefined][] = [
    ['nothing logged yet', {}, undefined],
    ['a fatal line, at once', { log: [BAD_FLAG, 'Usage:'] }, BAD_FLAG],
    ['a lost lease', { log: [LEASE_LOST], syncErrors: backingOff('40s') }, undefined],
    ['a start after several lost leases', { earlierLog: [LEASE_LOST], syncErrors: backingOff('1m20s') }, undefined],
    ['a fatal line after a lost lease', { log: [BAD_FLAG], earlierLog: [LEASE_LOST] }, BAD_FLAG],
    ['an API server that restarts', { log: [API_AWAY] }, undefined],
    ['an API server that stays away', { log: [API_AWAY], syncErrors: backingOff('40s') }, API_AWAY],
    ['an API server that is not trusted', { log: [API_UNTRUSTED] }, API_UNTRUSTED],
    ['two failed pulls', { syncErrors: logged(NO_IMAGE, NO_IMAGE) }, undefined],
    ['three failed pulls', { syncErrors: logged(NO_IMAGE, NO_IMAGE, NO_IMAGE) }, NO_IMAGE],
    ['one back-off, logged often', { log: ['bye'], syncErrors: backingOff('10s', '10s', '10s', '10s') }, undefined],
    ['a third crash with no fatal line', { log: ['hello', 'bye'], syncErrors: backingOff('10s', '20s') }, 'bye'],
    ['a back-off of minutes', { log: ['bye'], syncErrors: backingOff('5m0s') }, 'bye'],
    ['a start that the runtime refuses', { syncErrors: logged(NO_MOUNT, backOff('20s')) }, NO_MOUNT],
    ['crashes beside the old pod', { isRunning: true, syncErrors: backingOff('10s', '10s', '10s', '20s') }, undefined],
    ['an old pod that stays', { isRunning: true, syncErrors: backingOff('20s', '40s') }, backOff('40s')],
    ['a port that was held', { log: [PORT_HELD], syncErrors: backingOff('10s', '10s', '10s', '20s') }, undefined],
    ['a port that stays held', { log: [PORT_HELD], syncErrors: backingOff('20s', '40s') }, PORT_HELD],
  ];
  for (const [name, signs, cause] of cases) {
    it(`${name}: ${cause ? 'failed' : 'not yet'}`, () => {
      assert.equal(failureCause({ isRunning: false, log: [], earlierLog: [], syncErrors: [], ...signs }), cause);
    });
  }
});
