import { requirePrograms } from '../../src/lab/programs.js';
import { printActivity } from './lab-process.js';

const PACKAGE_OF = {
  bash: 'bash',
  busybox: 'busybox',
  chromium: 'chromium',
  dash: 'dash',
  'docker-registry': 'docker-registry',
  dot: 'graphviz',
  fish: 'fish',
  git: 'git',
  jsonschema: 'python3-jsonschema',
  openssl: 'openssl',
  pip3: 'python3-pip',
  python3: 'python3',
  rsync: 'rsync',
  script: 'bsdutils',
  ss: 'iproute2',
  sshd: 'openssh-server',
  'systemd-socket-activate': 'systemd',
  tmux: 'tmux',
  xmllint: 'libxml2-utils',
  zsh: 'zsh',
};

/** No test is skipped for want of a program: it is installed as the lab installs its own, or the test fails. */
export function needProgram(name: keyof typeof PACKAGE_OF): Promise<void> {
  return requirePrograms({ [name]: PACKAGE_OF[name] }, { emit: printActivity });
}
