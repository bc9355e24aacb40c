import { comparePasses, scenarioFile, type OtherHost } from '../integration/differential/scenario.js';
import { debian12, guestDisk } from './guest-disk.js';
import { amd64Machine } from './guest.js';
import { useGuest } from './use-guest.js';

/** semanage brings the Python that a recording needs. */
const tools = [
  'lvm2',
  'thin-provisioning-tools',
  'e2fsprogs',
  'xfsprogs',
  'selinux-policy-default',
  'policycoreutils-python-utils',
];
const system = { ...debian12, packages: [...debian12.packages, ...tools] };

/** Ansible's `lvol` fails when it runs again for a snapshot, or for a size that LVM has rounded up. Ours finds them as asked. */
const repeatable: OtherHost = {
  flags: () => [],
  adapt(recording) {
    const passes = JSON.parse(recording);
    const again = passes['the second run'];
    for (const [task, lv, size] of [
      ['new volume', 'new', 12],
      ['snapshot', 'before', 8],
    ]) {
      const found = { status: 'ok', result: { changed: false, lv, size, vg: 'data' } };
      Object.assign(
        again.tasks.find((each) => each.task === task),
        found,
      );
    }
    again.recap = again.recap.replace('ignored=6', 'ignored=4');
    return JSON.stringify(passes);
  },
};

describe('LVM and SELinux, compared with Ansible in a guest', function () {
  this.timeout(1_200_000);
  const guest = useGuest(
    {},
    {
      ...amd64Machine,
      artifacts: { architecture: 'amd64', kubernetes: false },
      disk: (context) => guestDisk(context, system),
    },
  );

  for (const name of ['volumes', 'selinux-ports']) {
    describe(name, () => {
      before('set the guest up', () => guest().output(`set -e\n${scenarioFile(name, 'setup.sh')}`));
      const isAdapted = name === 'volumes' && !process.env.TSPROV_RECORD_WITH;
      comparePasses({ name, unshared: ['msg'] }, guest, isAdapted ? repeatable : undefined);
    });
  }
});
