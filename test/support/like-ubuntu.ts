// A lab host with what sets Ubuntu 26.04 apart, made of Debian 13's packages. It is like Ubuntu, and is not Ubuntu.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../src/lab/index.js';
import { useLab } from './lab.js';

export const SUDO_PASSWORD = 'ops-password';
export const TIME_ZONE = 'Europe/Berlin';
/** The sudo that sudo-rs has replaced, under the name that Ubuntu gives it. */
export const CLASSIC_SUDO = 'sudo.ws';

const setup = `
for program in /usr/lib/cargo/bin/coreutils/*; do
  name=\${program##*/}
  case $name in cp | mv | rm) continue ;; esac
  if grep -qxF "/usr/bin/$name" /var/lib/dpkg/info/coreutils.list; then cp -sf --remove-destination /usr/bin/coreutils "/usr/bin/$name"; fi
done
mv /usr/bin/sudo /usr/bin/${CLASSIC_SUDO}
ln -s /usr/lib/cargo/bin/sudo /usr/bin/sudo
echo 'ops ALL=(ALL:ALL) ALL' > /etc/sudoers.d/ops
echo ops:${SUDO_PASSWORD} | chpasswd
ln -sf /usr/share/zoneinfo/${TIME_ZONE} /etc/localtime
# The recordings were made under a umask of 022.
sed -i /pam_umask/d /etc/pam.d/common-session*
localedef -i de_DE -f UTF-8 de_DE.UTF-8
`;

/** Gives the enclosing `describe` one such host, with systemd. The inventory does not know the password. */
export function useLabLikeUbuntu(): () => Lab {
  return useLab({
    kind: 'systemd',
    nodes: 1,
    packages: ['rust-coreutils', 'sudo-rs', 'tzdata', 'locales', 'git', 'unzip'],
    variant: { suite: 'trixie', setup },
  });
}

/** Flags for a playbook that becomes root on such a host. */
export function passwordFlags(lab: Lab): string[] {
  const file = join(lab.dir, 'sudo-password');
  writeFileSync(file, SUDO_PASSWORD, { mode: 0o600 });
  return ['--become-password-file', file];
}
