import { finding } from '../../core/findings.js';
import type { LoginStage } from '../../transport/host.js';
import { eachHost } from './live.js';

const ON_THE_WAY = 'Look for lost packets, a slow jump host or a busy sshd.';
const STAGES: Readonly<Record<LoginStage, readonly [name: string, fix: string]>> = {
  connection: ['the connection', "Look for lost packets, and at this machine's resolver."],
  greeting: ["sshd's greeting", ON_THE_WAY],
  'key-exchange': ['the key exchange', ON_THE_WAY],
  authentication: [
    'the authentication',
    'Set "UseDNS no" in sshd_config, or mend the resolver there. Otherwise look at the modules in /etc/pam.d/sshd.',
  ],
  session: ['opening the session', 'Look at the session modules in /etc/pam.d/sshd, and at UseDNS in sshd_config.'],
  shell: ['starting the login shell', "Keep slow commands in the user's ~/.bashrc to interactive logins."],
  become: [
    'becoming root',
    "Put the host's own name in its /etc/hosts: sudo looks it up. Otherwise look at the modules in /etc/pam.d/sudo.",
  ],
};

/** Every run pays for such a stage, but none fails of it. */
export const slowLoginCheck = eachHost('slow-login', ({ name, remote }, { purpose }) =>
  (purpose === 'diagnosis' ? (remote.slowStages ?? []) : []).map(({ stage, seconds }) => {
    const [what, fix] = STAGES[stage];
    const message = `in the login to ${name}, ${what} took ${seconds} s`;
    return finding({ code: 'login-slow', severity: 'warning', hosts: [name], message, fix });
  }),
);
