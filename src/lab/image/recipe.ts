import type { LabShape } from '../options.js';

/** What every host has. Hosts may have no route to a mirror, so this includes the tools that Kubernetes needs. */
export const basePackages = [
  ...['openssh-server', 'sudo', 'systemd', 'systemd-sysv', 'dbus', 'procps', 'kmod'],
  ...['iproute2', 'iptables', 'nftables', 'conntrack', 'curl', 'ca-certificates', 'tar', 'gzip'],
];

export function imagePackages({ python, packages }: Pick<LabShape, 'python' | 'packages'>): string[] {
  return [...new Set([...basePackages, ...(python ? ['python3', 'python3-apt'] : []), ...packages])].sort();
}

/** Turns a fresh Debian into a host with no identity yet, on which `ops` may become root. */
export const accountSetup = `
useradd --create-home --shell /bin/bash --password '*' ops
echo 'ops ALL=(ALL:ALL) NOPASSWD: ALL' > /etc/sudoers.d/ops
chmod 440 /etc/sudoers.d/ops
rm -f /etc/ssh/ssh_host_* /var/lib/dbus/machine-id
: > /etc/machine-id
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' > /etc/ssh/sshd_config.d/lab.conf
`;

/** An offline host would wait for its mirror in vain. */
export const removeAptSources = 'rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*';

/** These would reach for the kernel, a console or a mirror, none of which are the container's own. */
const maskedUnits = [
  ...['systemd-binfmt', 'systemd-modules-load', 'systemd-timesyncd', 'systemd-udevd', 'systemd-pstore', 'apparmor'],
  ...['getty.target', 'console-getty', 'proc-sys-fs-binfmt_misc.automount', 'dev-hugepages.mount'],
  ...['sys-kernel-config.mount', 'sys-kernel-debug.mount', 'sys-kernel-tracing.mount', 'sys-fs-fuse-connections.mount'],
  ...['systemd-journald-audit.socket', 'apt-daily.timer', 'apt-daily-upgrade.timer', 'fstrim.timer'],
];

/** At boot only the network's sysctls are applied, since only they belong to the container. */
export const containerSetup = `
systemctl mask ${maskedUnits.join(' ')}
rm -f /usr/sbin/policy-rc.d
mkdir -p /etc/systemd/system/systemd-sysctl.service.d /etc/systemd/journald.conf.d
printf '[Service]\\nExecStart=\\nExecStart=/lib/systemd/systemd-sysctl --prefix=/net\\n' \\
  > /etc/systemd/system/systemd-sysctl.service.d/lab.conf
printf '[Journal]\\nReadKMsg=no\\n' > /etc/systemd/journald.conf.d/lab.conf
`;
