import { FindingsError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';

/** The host could not be logged in to, or the connection to it was lost. */
export class UnreachableError extends FindingsError {}

/** The login worked, but sudo or su did not. Ansible counts this as failed, not as unreachable. */
export class BecomeError extends FindingsError {}

export type DialFailure = 'refused' | 'timed-out' | 'unresolvable' | 'no-route' | 'unavailable';

const DIAL_FAILURE_TEXTS: Readonly<Record<DialFailure, string>> = {
  refused: 'connection refused',
  'timed-out': 'connection timed out',
  unresolvable: 'the name does not resolve',
  'no-route': 'no route to host',
  unavailable: 'no connection could be tried',
};

/** A TCP connection failed. `unavailable` says nothing of the target: the host had no means to try. */
export class DialError extends Error {
  constructor(
    readonly reason: DialFailure,
    readonly address: string,
    readonly port: number,
    detail?: string,
  ) {
    super(`${formatEndpoint(address, port)}: ${DIAL_FAILURE_TEXTS[reason]}${detail ? ` (${detail})` : ''}`);
  }
}

export function formatEndpoint(address: string, port: number): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

/** Reads the cause from the words of sshd, bash, ssh or Node, if it is one of a TCP connection. */
export function dialFailureIn(text: string): DialFailure | undefined {
  if (/connection refused|ECONNREFUSED/i.test(text)) return 'refused';
  if (/timed out|ETIMEDOUT/i.test(text)) return 'timed-out';
  if (/not known|not resolve|name resolution|no address associated|try again|getaddrinfo/i.test(text)) {
    return 'unresolvable';
  }
  if (/no route|is unreachable|is down|assign requested address|E(HOST|NET)UNREACH|EADDRNOTAVAIL/i.test(text)) {
    return 'no-route';
  }
  return undefined;
}

export type FaultCode =
  | 'ssh-unreachable'
  | 'ssh-auth-failed'
  | 'ssh-host-key-mismatch'
  | 'ssh-host-key-unknown'
  | 'ssh-connection-limit'
  | 'ssh-config-invalid'
  | 'sudo-password-required'
  | 'become-failed'
  | 'host-unresponsive'
  | 'lease-lost';

/** A named failure without a host, because one bastion or one local shell serves many inventory hosts. */
export class Fault extends Error {
  constructor(
    readonly code: FaultCode,
    message: string,
    readonly fix: string,
    readonly evidence: readonly string[] = [],
  ) {
    super(message);
  }

  /** The error that callers of a Host see. */
  on(hostName: string): FindingsError {
    const { code, message, fix, evidence } = this;
    const findings: Finding[] = [
      finding({ code, hosts: [hostName], message: `${hostName}: ${message}`, fix, evidence }),
    ];
    if (code === 'sudo-password-required' || code === 'become-failed') return new BecomeError(findings);
    return code === 'lease-lost' ? new FindingsError(findings) : new UnreachableError(findings);
  }
}

/** The connection or the shell ended under a request, whose outcome is therefore unknown. */
export class ConnectionLost extends Fault {
  constructor(evidence: readonly string[] = []) {
    super(
      'ssh-unreachable',
      'the connection was lost',
      'Check that the host is up and that nothing ends its SSH sessions, then run again.',
      evidence,
    );
  }

  because(cause: string | undefined): ConnectionLost {
    return cause === undefined ? this : new ConnectionLost([...this.evidence, cause]);
  }
}

/** The last lines of a program's output, for a finding's evidence. */
export function lastLines(output: Buffer | string): string[] {
  const lines = output.toString().split(/[\r\n]+/);
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-5);
}
