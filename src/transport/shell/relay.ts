import type { Duplex } from 'node:stream';
import { sh } from '../command.js';
import { ConnectionLost, DialError, dialFailureIn, lastLines } from '../errors.js';
import { sessionStream } from '../session-stream.js';
import type { Shell } from './shell.js';

const CONNECTED = 'connected';

/**
 * Shell text that passes what comes from the socket on descriptor 3 to a pipe, at once. Among uutils, cat locks the pipe
 * while it waits, tee stops at a short read, and dd holds back part of a line unless it is given a file.
 */
export const COPY_FROM_SOCKET = 'dd bs=65536 of=/dev/fd/1 <&3 2>/dev/null';

/** bash cannot half-close a socket, so the end of the input closes it, after a moment for the last answer. */
const RELAY = `exec 3<>"/dev/tcp/$0/$1" 4<&0 || exit
echo ${CONNECTED}
{ cat <&4 >&3; sleep 1; kill $$; } >/dev/null 2>&1 &
exec ${COPY_FROM_SOCKET}`;

/** Turns `shell` into a TCP connection from its host, for servers that do not forward. The shell is spent. */
export async function relayThrough(shell: Shell, address: string, port: number): Promise<Duplex> {
  const { io } = shell;
  shell.isReusable = false;
  io.session.stdin.write(`${sh`LC_ALL=C exec bash -c ${RELAY} ${address} ${port} 2>&7 7>&- 9>&-`.text}\n`);
  await shell.pid;
  if (await io.stdout.until(`${CONNECTED}\n`)) {
    return sessionStream({ stdin: io.session.stdin, stdout: io.stdout.detach(), close: () => shell.close() });
  }
  await io.stderr.until('\0');
  const said = io.stderr.pending.toString();
  if (said === '') throw new ConnectionLost();
  const reason = dialFailureIn(said);
  const detail = `sshd does not forward, and the relay on bash failed: ${lastLines(said)[0]}`;
  throw new DialError(reason ?? 'unavailable', address, port, reason ? undefined : detail);
}
