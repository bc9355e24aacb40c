import { comparePasses, scenarioFile } from '../integration/differential/scenario.js';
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
      comparePasses({ name, unshared: ['msg'] }, guest);
    });
  }
});
