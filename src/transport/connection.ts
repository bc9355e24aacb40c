import type { Duplex, Readable, Writable } from 'node:stream';

/** A program running on the host. */
export interface Session {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Ends its input and stops listening. Whatever it has started runs on. */
  close(): void;
}

/** One login on one host: the little that ssh2, the system's ssh and the controller itself all offer. */
export interface Connection {
  readonly user: string;
  /** How many sessions to have open at most. */
  readonly sessionLimit: number;
  readonly isClosed: boolean;
  /** Why it closed, if it was lost and that is known. */
  readonly lossCause?: string | undefined;
  /** Hands `command` to the user's login shell. Rejects with SessionRefused when the server allows no more. */
  start(command: string): Promise<Session>;
  /** Rejects with a DialError, whose reason is `unavailable` when the server does not forward. */
  forward(address: string, port: number, signal: AbortSignal): Promise<Duplex>;
  close(): Promise<void>;
}

export class SessionRefused extends Error {}

/** One below sshd's default MaxSessions, which leaves a session for ending the others' commands. */
export const SSH_SESSION_LIMIT = 9;
