import { CNI_BIN_DIR } from '../../cluster/spec/layout.js';
import { hostVariables } from '../../cluster/spec/variables.js';
import { stampRecords } from '../../cluster/supply/artifacts/push.js';
import type { HostKind } from '../options.js';

/** Files that the lab copies into a host before its first start. */
export const seedDir = '/var/lib/tsprov-lab';

/** A root folder of containerd's, with the images that a preloaded node starts with. */
export const sharedImagesDir = '/var/lib/tsprov-lab-images';

/** Only the databases are copied. Layers and blobs never change, so each is a link. */
const takePreloaded = `
if [ ! -e ${seedDir}/booted ]; then
  ${stampRecords([hostVariables.bin_dir.default, CNI_BIN_DIR]).text}
  if [ -d ${sharedImagesDir} ]; then (
    cd ${sharedImagesDir}
    for folder in *.overlayfs/snapshots *.content/blobs/sha256; do
      [ -d "$folder" ] || continue
      mkdir -p /var/lib/containerd/$folder
      find "$PWD/$folder" -mindepth 1 -maxdepth 1 -exec ln -s -t /var/lib/containerd/$folder {} +
    done
    find . -maxdepth 2 -name '*.db' -exec cp --parents -t /var/lib/containerd {} +
  ) fi
fi`;

const installLoginKey = `
if [ ! -d /home/ops/.ssh ]; then
  install -d -o ops -g ops -m 700 /home/ops/.ssh
  install -o ops -g ops -m 600 ${seedDir}/authorized_keys /home/ops/.ssh/
fi`;

const startSshd = `
cat ${seedDir}/resolv.conf > /etc/resolv.conf
mkdir -p /run/sshd
/usr/sbin/sshd
# The first process only reaps, so that a test may stop sshd and keep the host.
trap 'exit 0' TERM
while :; do sleep 86400 & wait $! || :; done`;

const ownCgroupsAndNetwork = `
for path in $(findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET); do
  mount -o remount,bind,rw "$path"
done
# Only the network's settings are the container's own. The rest belong to the machine.
mountpoint -q /proc/sys || mount --bind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
mount -o remount,bind,ro /sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,rw /proc/sys/net`;

const plainEtcFiles = `
# The engine mounts these, and a mounted file cannot be replaced by a rename.
for name in hosts hostname resolv.conf; do
  umount /etc/$name
  [ -e ${seedDir}/booted ] || cp ${seedDir}/$name /etc/$name
done
touch ${seedDir}/booted`;

const kubeletView = `
# The kubelet insists on these values and on no swap. It gets private copies, and the machine keeps its own.
shadow() {
  copy=$(mktemp /run/shadow.XXXXXX)
  echo "$2" > "$copy"
  chmod 644 "$copy"
  mount --bind "$copy" "$1"
}
shadow /proc/sys/vm/overcommit_memory 1
shadow /proc/sys/kernel/panic 10
shadow /proc/sys/kernel/panic_on_oops 1
[ ! -e /proc/swaps ] || shadow /proc/swaps "$(head -n 1 /proc/swaps)"
mount --make-rshared /
[ -e /dev/kmsg ] || ln -s /dev/console /dev/kmsg`;

const bootAgain = `
# A container ends at a reboot. The engine starts one again that ends with a failure.
mkdir -p /run/systemd/system/systemd-reboot.service.d
printf '[Unit]\\nSuccessAction=exit-force\\nSuccessActionExitStatus=133\\n' > /run/systemd/system/systemd-reboot.service.d/lab.conf`;

const steps: Record<HostKind, readonly string[]> = {
  ssh: [startSshd],
  systemd: [
    ownCgroupsAndNetwork,
    takePreloaded,
    plainEtcFiles,
    bootAgain,
    'exec setpriv --bounding-set -sys_admin /sbin/init',
  ],
  node: [
    ownCgroupsAndNetwork,
    takePreloaded,
    plainEtcFiles,
    kubeletView,
    bootAgain,
    'exec setpriv --bounding-set -sys_time,-sys_module /sbin/init',
  ],
};

/** What a host runs as its first process, at every start. */
export function entryScript(kind: HostKind): string {
  return ['set -eu', installLoginKey, ...steps[kind], ''].join('\n');
}
