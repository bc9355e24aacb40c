import { useLocalHost } from '../support/run-module.js';
import { replayRecordedCases } from './replay.js';

for (const busybox of [false, true]) {
  describe(`modules do what Ansible was recorded doing, with ${busybox ? 'busybox' : 'coreutils'}`, () => {
    replayRecordedCases(useLocalHost({ busybox }), { busybox });
  });
}
