import type { Lab } from '../../../src/lab/index.js';
import { onEveryHost } from '../../support/cluster.js';

/** Tools that the modules drive, none of which brings Python along. */
export const withoutPython = { python: false, packages: ['acl', 'cron', 'gnupg', 'tzdata', 'xz-utils'] };

/** The same with Python: for Ansible, and for the tools that are themselves written in it. */
export const withPython = {
  python: true,
  packages: [
    ...withoutPython.packages,
    ...['python3-debian', 'python3-pip', 'python3-venv', 'dnf', 'rpm', 'createrepo-c', 'firewalld', 'ufw'],
  ],
};

/** The tools of the collections' modules, which need no init. */
export const collectionTools = {
  python: false,
  packages: [
    ...['acl', 'libcap2-bin', 'locales', 'openssl', 'bzip2', 'xz-utils', 'zip', 'unzip'],
    ...['e2fsprogs', 'xfsprogs', 'btrfs-progs', 'dosfstools'],
    ...['pacman-package-manager', 'makepkg', 'libarchive-tools', 'zypper', 'rpm', 'createrepo-c'],
  ],
};

/** The same, with what Ansible's modules import. */
export const collectionToolsAndPython = {
  python: true,
  packages: [...collectionTools.packages, 'python3-cryptography', 'python3-bcrypt'],
};

/** firewalld brings logind, whose user sessions can hang a login for minutes in a container. */
export const withoutLogind = (lab: Lab) => onEveryHost(lab, 'sed -i /pam_systemd/d /etc/pam.d/common-session');

/**
 * Returns once firewalld, if there is one, has loaded its rules. Stopped before that, it can leave a child behind, whose
 * end systemd misses: the stop then waits for its timeout.
 */
export const AWAIT_FIREWALLD = 'systemctl is-system-running --wait; firewall-cmd --state';
