// Debian 13 with the parts that make a cloud image of Ubuntu 26.04 differ.
import { debianSource } from '../../src/lab/image/debian.js';
import { accountSetup, basePackages, removeAptSources } from '../../src/lab/image/recipe.js';
import { guestAddress, guestDisk, type GuestSystem } from './guest-disk.js';
import { amd64Machine, type Machine } from './guest.js';

const kernelSetup = `
echo '${debianSource('trixie').replace(' trixie ', ' trixie-backports ')}' > /etc/apt/sources.list.d/backports.list
apt-get update
apt-get install --yes --no-install-recommends --target-release trixie-backports linux-image-cloud-amd64
`;

/** With one source, which is a folder, cloud-init asks no metadata address. */
const cloudInitSetup = `
echo 'datasource_list: [NoCloud]' > /etc/cloud/cloud.cfg.d/99-lab.cfg
mkdir -p /var/lib/cloud/seed/nocloud
cd /var/lib/cloud/seed/nocloud
printf 'instance-id: lab\\nlocal-hostname: cloud-name\\n' > meta-data
cat > user-data <<END
#cloud-config
manage_etc_hosts: true
users: []
ssh_deletekeys: false
ssh_genkeytypes: [ed25519]
locale: false
resize_rootfs: false
apt: { preserve_sources_list: true }
END
cat > network-config <<END
version: 2
ethernets:
  wired:
    match: { name: 'en*' }
    addresses: [${guestAddress}/24]
    routes: [{ to: default, via: 10.0.2.2 }]
    nameservers: { addresses: [10.0.2.3] }
    accept-ra: false
END
`;

/** Ubuntu keeps GNU's cp, mv and rm. The dd of Debian's uutils loses bytes, which that of Ubuntu's does not. */
const rustSetup = `
for program in /usr/lib/cargo/bin/coreutils/*; do
  name=\${program##*/}
  case $name in cp | mv | rm | dd) continue ;; esac
  if dpkg -L coreutils | grep -qxF "/usr/bin/$name"; then cp -sf "$program" "/usr/bin/$name"; fi
done
cp -sf "$(dpkg -L sudo-rs | grep -E '/bin/sudo(-rs)?$' | head -n 1)" /usr/local/bin/sudo
`;

const system: GuestSystem = {
  suite: 'trixie',
  packages: [
    ...basePackages,
    ...['udev', 'initramfs-tools', 'apparmor', 'cloud-init', 'netplan.io', 'systemd-resolved', 'ufw', 'zram-tools'],
    ...['rust-coreutils', 'sudo-rs'],
  ],
  setup: `${accountSetup}
${kernelSetup}
${removeAptSources}
${cloudInitSetup}
echo '/dev/vda / ext4 defaults 0 0' > /etc/fstab
printf 'ALGO=lz4\\nSIZE=256\\n' > /etc/default/zramswap
systemctl enable systemd-networkd
${rustSetup}
`,
};

export const likeUbuntu: Machine = {
  ...amd64Machine,
  disk: (context) => guestDisk(context, system),
  drives: { root: '' },
};
