import { untilAborted, withDeadline } from '../abort.js';
import { sh } from '../command.js';
import { SessionRefused, type Connection } from '../connection.js';
import { ConnectionLost, Fault, lastLines } from '../errors.js';
import type { BecomeSettings } from '../settings.js';
import {
  becomeCommand,
  becomeFault,
  endsInPrompt,
  incorrectPassword,
  missingPassword,
  SILENCE_TRANSLATIONS,
} from './become.js';
import { newMarker, shellCommand } from './protocol.js';
import { FramedSession, Shell } from './shell.js';

/** Generous, because sudo waits for the resolver when the host's own name is unknown. */
const START_SECONDS = 120;

/** Which shell, and as whom. */
export interface ShellIdentity {
  readonly shell: string;
  readonly become: BecomeSettings | undefined;
}

/** Starts a shell, and drops whatever banners and profiles print before it. */
export function openShell(connection: Connection, identity: ShellIdentity): Promise<Shell> {
  const reason = (): Error =>
    new Fault(
      'ssh-unreachable',
      `the shell of ${connection.user} did not start within ${START_SECONDS} s`,
      'Look for something in its profile, PAM or sudo that waits for input.',
    );
  return withDeadline({ milliseconds: START_SECONDS * 1000, reason }, async (signal) => {
    const { shell, become } = identity;
    const [loggedIn, ready] = [newMarker(), newMarker()];
    const start = shellCommand(shell, ready);
    const command = become
      ? sh`${shell} -c ${sh`echo ${loggedIn} >&2; ${SILENCE_TRANSLATIONS}; exec ${becomeCommand(become, start)}`.text}`
      : start;
    const io = new FramedSession(await untilAborted(connection.start(command.text), signal, (late) => late.close()));
    const greeted = async (): Promise<void> => {
      const started = become ? await io.stderr.until(`${loggedIn}\n`) : await io.until(`${ready}\n`);
      if (!started) throw loginShellFault(connection, io);
      if (become) await escalate(connection, io, become, ready);
    };
    try {
      await untilAborted(greeted(), signal);
      return new Shell(io);
    } catch (error) {
      io.close();
      throw error;
    }
  });
}

/** Answers one password prompt, and waits for the shell's greeting. */
function escalate(connection: Connection, io: FramedSession, become: BecomeSettings, ready: string): Promise<void> {
  const { stdin, stderr } = io.session;
  let answeredAt: number | undefined;
  return new Promise((resolve, reject) => {
    const answerPrompt = (): void => {
      const text = io.stderr.pending.toString();
      if (!endsInPrompt(become, text.slice(answeredAt))) return;
      if (become.password === undefined) return reject(missingPassword(become, connection.user));
      if (answeredAt !== undefined) return reject(incorrectPassword(become, connection.user));
      answeredAt = text.length;
      stdin.write(`${become.password}\n`);
    };
    stderr.on('data', answerPrompt);
    answerPrompt();
    io.until(`${ready}\n`).then((frames) => {
      stderr.off('data', answerPrompt);
      if (frames) return resolve();
      const said = `${io.stderr.pending.toString()}\n${io.stdout.pending.toString()}`;
      reject(connection.isClosed ? new ConnectionLost() : becomeFault(become, connection.user, said));
    }, reject);
  });
}

function loginShellFault(connection: Connection, io: FramedSession): Error {
  const evidence = [...lastLines(io.stdout.pending), ...lastLines(io.stderr.pending)];
  if (connection.isClosed) return new ConnectionLost(evidence);
  if (evidence.some((line) => line.includes('session request failed'))) return new SessionRefused();
  return new Fault(
    'ssh-unreachable',
    `${connection.user} logged in but got no shell: ${evidence.at(-1) ?? 'no reason given'}`,
    'Use an account that has a login shell, a password that has not expired, and no forced command.',
    evidence,
  );
}
