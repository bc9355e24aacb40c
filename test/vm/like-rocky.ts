// Debian 13 with the parts that make Rocky 10 differ. Its SELinux policy and its RPMs are not Red Hat's.
import { accountSetup, basePackages, removeAptSources } from '../../src/lab/image/recipe.js';
import { guestAddress, guestDisk, type GuestSystem } from './guest-disk.js';
import { amd64Machine, type Machine } from './guest.js';

export const repositoryFile = '/etc/yum.repos.d/lab.repo';

/** The repository also has the modules of a newer kernel, which the bare name would choose. */
const repositorySetup = `
release=$(ls /usr/lib/modules)
mkdir -p /srv/rpms /etc/yum.repos.d /etc/dnf/vars /tmp/rpm
package() {
  cat > /tmp/rpm/package.spec <<END
Name: $1
Version: 1
Release: 1
Summary: A stand-in
License: none
BuildArch: noarch
AutoReqProv: no
%description
%install
install -D -m 644 $2 %{buildroot}$3
%post -p <lua>
os.execute("/usr/sbin/depmod -a")
%files
$3
END
  rpmbuild --quiet -bb -D '_topdir /tmp/rpm' -D '_rpmdir /srv/rpms' -D '__os_install_post %{nil}' /tmp/rpm/package.spec
}
module=$(ls /usr/lib/modules/$release/kernel/net/bridge/br_netfilter.ko*)
package kernel-modules-extra-$release $module $module
package kernel-modules-extra $module /usr/lib/modules/99.0/kernel/net/bridge/br_netfilter.ko.xz
package container-selinux /dev/null /usr/share/selinux/packages/container.pp.bz2
createrepo_c --quiet /srv/rpms
printf '[lab]\\nname=lab\\nbaseurl=file:///srv/rpms\\ngpgcheck=0\\n' > ${repositoryFile}
echo 10 > /etc/dnf/vars/releasever
rm -r $module /tmp/rpm
depmod -a $release
`;

const system: GuestSystem = {
  suite: 'trixie',
  packages: [
    ...basePackages,
    ...['linux-image-cloud-amd64', 'udev', 'network-manager', 'firewalld', 'systemd-zram-generator'],
    ...['selinux-policy-default', 'policycoreutils', 'selinux-utils', 'dnf', 'rpm', 'createrepo-c', 'file'],
  ],
  selinuxPolicy: 'default',
  setup: `${accountSetup}
${removeAptSources}
${repositorySetup}
echo '/dev/vda / ext4 defaults 0 0' > /etc/fstab
printf '[zram0]\\nzram-size = 256\\n' > /etc/systemd/zram-generator.conf
sed -i 's/^SELINUX=.*/SELINUX=enforcing/' /etc/selinux/config
# Debian's policy does not let firewalld answer firewall-cmd.
echo '(typepermissive firewalld_t)' > /tmp/lab.cil
semodule --noreload --install /tmp/lab.cil
rm /usr/bin/apt-get /usr/bin/pidof
install -m 600 /dev/stdin /etc/NetworkManager/system-connections/wired.nmconnection <<END
[connection]
id=wired
type=ethernet
[ipv4]
method=manual
address1=${guestAddress}/24,10.0.2.2
dns=10.0.2.3
[ipv6]
method=link-local
END
echo 'nameserver 10.0.2.3' > /etc/resolv.conf
echo localhost > /etc/hostname
echo '127.0.0.1 localhost' > /etc/hosts
`,
};

export const likeRocky: Machine = {
  ...amd64Machine,
  disk: (context) => guestDisk(context, system),
  drives: { root: '' },
  kernelArguments: `${amd64Machine.kernelArguments} security=selinux`,
};
