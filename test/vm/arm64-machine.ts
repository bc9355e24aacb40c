// An arm64 Debian 12 that is put together without running an arm64 program: its packages are unpacked, not configured.
import { join } from 'node:path';
import { buildOnce, withScratchDir } from '../../src/lab/cache.js';
import { debianSource, requireDebianTools } from '../../src/lab/image/debian.js';
import { hostKeyFile, keyPairAt, loginKeyFile } from '../../src/lab/keys.js';
import type { LabContext } from '../../src/lab/options.js';
import { requirePrograms, runProgram } from '../../src/lab/programs.js';
import { sh } from '../../src/transport/command.js';
import { guestAddress } from './guest-disk.js';
import type { Machine } from './guest.js';

/** A disk that takes twenty writes a second. */
export const slowFolder = '/srv/slow';

const packages = [
  ...['?essential', 'base-passwd', 'mawk', 'linux-image-cloud-arm64', 'kmod', 'mount', 'procps'],
  ...['systemd', 'systemd-sysv', 'openssh-server', 'sudo', 'iproute2'],
];

const bootUnit = `[Unit]
Before=ssh.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/sbin/modprobe -a virtio_pci virtio_net virtio_blk virtio_rng ext4
ExecStart=/bin/sh -ec 'ip link set eth0 up; ip address add ${guestAddress}/24 dev eth0; ip route add default via 10.0.2.2'
ExecStart=/bin/sh -ec 'mount /dev/vda /var/lib; mount /dev/vdb ${slowFolder}'
`;

/** What the packages' own scripts would have done, as far as a login and sudo need it. */
const configure = sh`
cd root
{ cat usr/share/base-passwd/passwd.master; echo 'sshd:*:100:65534::/run/sshd:/usr/sbin/nologin'; } > etc/passwd
echo 'ops:*:1000:1000::/home/ops:/bin/bash' >> etc/passwd
{ cat usr/share/base-passwd/group.master; echo 'ops:*:1000:'; } > etc/group
printf '%s: files\\n' passwd group shadow hosts > etc/nsswitch.conf
for step in auth account session; do echo "$step required pam_permit.so" > etc/pam.d/common-$step; done
cp etc/pam.d/common-session etc/pam.d/common-session-noninteractive
: > etc/pam.d/common-password
echo 'ops ALL=(ALL:ALL) NOPASSWD: ALL' > etc/sudoers.d/ops
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' > etc/ssh/sshd_config
echo node1 > etc/hostname
echo '127.0.0.1 localhost node1' > etc/hosts
: > etc/machine-id
ln -s mawk usr/bin/awk
ln -s lib/systemd/systemd init
ln -sfn /run var/run
mkdir -p usr/local/bin .${slowFolder} etc/systemd/system/multi-user.target.wants
printf %s ${bootUnit} > lib/systemd/system/devices.service
ln -s /lib/systemd/system/ssh.service /lib/systemd/system/devices.service etc/systemd/system/multi-user.target.wants
depmod -b . "$(ls lib/modules)"`;

/** The whole system is the initial RAM disk, so that the kernel needs no module to find it. `/var/lib` is a real disk. */
function disk(context: LabContext): Promise<string> {
  return buildOnce('guest-arm64', [packages, configure.text], context, async (dir) => {
    await requireDebianTools(context);
    const tools = { fakeroot: 'fakeroot', cpio: 'cpio', depmod: 'kmod', 'mkfs.ext4': 'e2fsprogs' };
    await requirePrograms({ ...tools, 'ssh-keygen': 'openssh-client' }, context);
    const [loginKey, hostKey] = [loginKeyFile(dir), hostKeyFile(dir, 'node1')];
    await Promise.all([keyPairAt(loginKey), keyPairAt(hostKey)]);
    await withScratchDir(async (cwd) => {
      const options = [
        '--architectures=arm64',
        '--variant=extract',
        '--skip=check/qemu',
        ...packages.map((name) => `--include=${name}`),
      ];
      await runProgram(
        ['mmdebstrap', ...options, 'bookworm', join(cwd, 'root.tar'), debianSource('bookworm')],
        context,
      );
      const assemble = sh`
        mkdir root
        tar -xf root.tar -C root --numeric-owner --exclude './dev/*' --exclude ./usr/share/doc --exclude ./usr/share/locale
        ${configure}
        install -m 600 ${hostKey} etc/ssh/ssh_host_ed25519_key
        install -d -o 1000 -g 1000 -m 700 home/ops home/ops/.ssh
        install -o 1000 -g 1000 -m 600 ${loginKey}.pub home/ops/.ssh/authorized_keys
        mv boot/vmlinuz-* ${dir}/vmlinuz
        find . | cpio --quiet -o -H newc > ${dir}/initrd.img
        for name in data slow; do mkfs.ext4 -q ${dir}/$name.raw 2G; done`;
      await runProgram(['fakeroot', 'sh', '-ec', assemble.text], { ...context, cwd });
    });
  });
}

export const arm64Machine: Machine = {
  program: 'qemu-system-aarch64',
  debianPackage: 'qemu-system-arm',
  artifacts: { architecture: 'arm64', kubernetes: false },
  disk,
  drives: { data: '', slow: ',throttling.iops-write=20' },
  options: ['-M', 'virt', '-cpu', 'cortex-a72', '-m', '2G'],
  kernelArguments: 'console=ttyAMA0 net.ifnames=0',
};
