import { join } from 'node:path';
import { buildOnce, withScratchDir } from '../../src/lab/cache.js';
import { bootstrapDebian, type DebianSuite } from '../../src/lab/image/debian.js';
import { accountSetup, basePackages, removeAptSources } from '../../src/lab/image/recipe.js';
import { hostKeyFile, keyPairAt, loginKeyFile } from '../../src/lab/keys.js';
import type { LabContext } from '../../src/lab/options.js';
import { requirePrograms, runProgram } from '../../src/lab/programs.js';
import { sh } from '../../src/transport/command.js';

/** Where QEMU's user-mode network puts a guest. */
export const guestAddress = '10.0.2.15';

/** The ends of a cable between two guests. A network card with such a MAC address gets that IP address. */
export const cableEnds = [1, 2].map((number) => ({ mac: `52:54:00:77:00:0${number}`, address: `10.0.77.${number}` }));

/** What is installed on a guest's disk. */
export interface GuestSystem {
  readonly suite: DebianSuite;
  readonly packages: readonly string[];
  /** A shell script to run inside it. */
  readonly setup: string;
  /** The SELinux policy that labels its files. */
  readonly selinuxPolicy?: string;
}

const cableSetup = cableEnds.map(
  ({ mac, address }, index) =>
    `printf '[Match]\\nMACAddress=${mac}\\n[Network]\\nAddress=${address}/24\\n' > /etc/systemd/network/cable${index}.network`,
);

export const debian12: GuestSystem = {
  suite: 'bookworm',
  // The guest reaches no mirror, so it has what IPVS needs from the start.
  packages: [...basePackages, 'linux-image-cloud-amd64', 'udev', 'systemd-resolved', 'ipset', 'ipvsadm'],
  setup: `${accountSetup}
${removeAptSources}
printf '/dev/vda / ext4 defaults 0 0\\n/dev/vdb none swap sw,x-systemd.device-timeout=600 0 0\\n' > /etc/fstab
printf '[Match]\\nName=en*\\n[Network]\\nAddress=${guestAddress}/24\\nGateway=10.0.2.2\\nDNS=10.0.2.3\\nIPv6AcceptRA=no\\n' \\
  > /etc/systemd/network/wired.network
${cableSetup.join('\n')}
systemctl enable systemd-networkd
echo debian > /etc/hostname
printf '127.0.0.1 localhost\\n127.0.1.1 debian\\n' > /etc/hosts
`,
};

/** A cached folder with `vmlinuz`, `initrd.img`, the disks `root.raw` and `swap.raw`, and the guest's `keys/`. */
export function guestDisk(context: LabContext, system: GuestSystem = debian12): Promise<string> {
  const { suite, packages, setup, selinuxPolicy } = system;
  return buildOnce('guest', system, context, async (dir) => {
    await requirePrograms({ fakeroot: 'fakeroot', 'mkfs.ext4': 'e2fsprogs', 'ssh-keygen': 'openssh-client' }, context);
    if (selinuxPolicy) await requirePrograms({ setfiles: 'policycoreutils' }, context);
    const [loginKey, hostKey] = [loginKeyFile(dir), hostKeyFile(dir, 'node1')];
    await Promise.all([keyPairAt(loginKey), keyPairAt(hostKey)]);
    await withScratchDir(async (cwd) => {
      await bootstrapDebian(join(cwd, 'root.tar'), packages, context, setup, suite);
      const label = sh`setfiles -m -r root ${`root/etc/selinux/${selinuxPolicy}/contexts/files/file_contexts`} root`;
      const makeDisks = sh`
        mkdir root
        tar -xf root.tar -C root --numeric-owner --exclude './dev/*'
        install -m 600 ${hostKey} root/etc/ssh/ssh_host_ed25519_key
        install -d -o 1000 -g 1000 -m 700 root/home/ops/.ssh
        install -o 1000 -g 1000 -m 600 ${loginKey}.pub root/home/ops/.ssh/authorized_keys
        ${selinuxPolicy ? label : sh``}
        cp -L root/vmlinuz root/initrd.img ${dir}
        mkfs.ext4 -q -d root ${dir}/root.raw 12G
        truncate -s 256M ${dir}/swap.raw
        mkswap -q ${dir}/swap.raw`;
      await runProgram(['fakeroot', 'sh', '-ec', makeDisks.text], { ...context, cwd });
    });
  });
}
