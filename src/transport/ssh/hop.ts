import type { ActivitySink } from '../../core/events.js';
import { Fault, formatEndpoint, type DialFailure } from '../errors.js';
import type { LoginStage } from '../host.js';
import type { Wait, Waits } from '../waits.js';
import type { SshConfig } from './config.js';

/** One SSH server to log in to: a host, or a jump host on the way to it. */
export interface Hop {
  readonly config: SshConfig;
  readonly isJump: boolean;
  readonly password: string | undefined;
  readonly passphrase: string | undefined;
  readonly emit: ActivitySink;
  readonly waits: Waits;
}

/** The built-in client cannot serve this login, but the system's ssh may. */
export class NeedsSystemSsh extends Error {}

/** The server closed the connection before it had said who it is. Often worth another try. */
export class DroppedEarly extends Error {
  constructor(readonly said: string) {
    super('the connection was closed before the SSH greeting');
  }

  /** OpenSSH's words, from 8.2 and from 9.8 on. */
  get isOverLimit(): boolean {
    return /MaxStartups|Not allowed at this time/.test(this.said);
  }
}

export function describeHop({ config, isJump }: Hop): string {
  return `${isJump ? 'the jump host ' : ''}${formatEndpoint(config.hostname, config.port)}`;
}

export function unreachable(hop: Hop, reason: DialFailure, via?: Hop): Fault {
  const { hostname, port, timeoutSeconds } = hop.config;
  const address = hop.isJump ? "the jump host's address" : 'ansible_host';
  const explanations: Record<DialFailure, [problem: string, fix: string]> = {
    unresolvable: [
      `the name ${hostname} does not resolve`,
      `Correct ${address}, or add the name to DNS or /etc/hosts.`,
    ],
    refused: [
      'connection refused',
      `The address answers, but nothing listens on port ${port}: start sshd, or correct the port.`,
    ],
    'timed-out': [
      `connection timed out after ${timeoutSeconds} s`,
      `Check that the host is up, that ${address} is right, and that no firewall drops port ${port}.`,
    ],
    'no-route': ['no route to host', `Check that the host is up, that ${address} is right, and your network or VPN.`],
    unavailable: ['it does not forward connections', 'Allow it there with AllowTcpForwarding and PermitOpen.'],
  };
  const [problem, fix] = explanations[reason];
  const from = via ? ` from ${describeHop(via)}` : '';
  return new Fault('ssh-unreachable', `cannot reach ${describeHop(hop)}${from}: ${problem}`, fix);
}

export function handshakeFailed(hop: Hop, problem: string, evidence: readonly string[] = []): Fault {
  const fix = 'Check that sshd is what listens there, and read its log. Try the same login with "ssh -v".';
  return new Fault('ssh-unreachable', `no SSH login at ${describeHop(hop)}: ${problem}`, fix, evidence);
}

/** A stage between the server's greeting and its verdict on the login. */
export function handshakeWait(hop: Hop, stage: LoginStage, pending: string): Wait {
  const fix =
    "Read sshd's log there. Look for a module in /etc/pam.d/sshd that hangs, and for UseDNS with a resolver that does not answer. On a very slow host, raise --timeout.";
  return {
    stage,
    pending: () => `${pending} at ${describeHop(hop)}`,
    seconds: hop.waits.loginSeconds,
    overdue: (seconds) =>
      new Fault(
        'ssh-unreachable',
        `no SSH login at ${describeHop(hop)}: timed out after ${seconds} s waiting for ${pending}`,
        fix,
      ),
  };
}

/** PAM gives its reason, such as /run/nologin or an expired account, in a banner, and sshd then hangs up. */
export function turnedAway(hop: Hop, said: readonly string[]): Fault {
  const message = `${describeHop(hop)} ended the login of ${hop.config.user}, and said: ${said.join(' ')}`;
  const fix = "Mend what the server names, or read sshd's log there. A host that is starting or stopping says so too.";
  return new Fault('ssh-unreachable', message, fix, said);
}

/** sshd counts each key that is offered, so the right one may never have had its turn. */
export function tooManyOffers(hop: Hop, tried: readonly string[], notes: readonly string[]): Fault {
  const { code, message } = authenticationFailed(hop, tried, notes);
  const setting = hop.isJump ? 'IdentityFile in ssh_config' : 'ansible_ssh_private_key_file';
  const fix = `The server allows no more tries. Name the right key, or its .pub file, with ${setting}, so that it goes first.`;
  return new Fault(code, message, fix, notes);
}

export function overLimit(hop: Hop, attempts: number, said: string): Fault {
  return new Fault(
    'ssh-connection-limit',
    `${describeHop(hop)} turned away ${attempts} attempts to connect`,
    'Raise MaxStartups in its sshd_config, or wait until its other logins and any penalty have passed.',
    [said],
  );
}

export function authenticationFailed(hop: Hop, tried: readonly string[], notes: readonly string[]): Fault {
  const { user } = hop.config;
  const offered = tried.length > 0 ? `tried ${tried.join(', ')}` : 'no key or password could be offered';
  const fix = hop.isJump
    ? "The jump host gets neither ansible_user nor the inventory's key: give its User and IdentityFile in ssh_config, or use an agent."
    : `Check ansible_user (now ${user}), and that the key (ansible_ssh_private_key_file) is in that user's authorized_keys or ansible_password is right.`;
  return new Fault('ssh-auth-failed', `permission denied for ${user} on ${describeHop(hop)}: ${offered}`, fix, notes);
}
