import { untilAborted } from '../abort.js';
import { sh } from '../command.js';
import { SessionRefused, type Connection } from '../connection.js';
import { ConnectionLost, Fault, lastLines } from '../errors.js';
import type { BecomeSettings } from '../settings.js';
import type { Wait, Waits } from '../waits.js';
import {
  becomeCommand,
  becomeFault,
  endsInPrompt,
  incorrectPassword,
  missingPassword,
  SILENCE_TRANSLATIONS,
  wantsTerminal,
  withTerminal,
} from './become.js';
import { newMarker, shellCommand } from './protocol.js';
import { FramedSession, Shell } from './shell.js';

/** Which shell, and as whom. */
export interface ShellIdentity {
  readonly shell: string;
  readonly become: BecomeSettings | undefined;
}

/** The logins whose sudo has asked for a terminal. */
const needingTerminal = new WeakSet<Connection>();

/** Starts a shell, and drops whatever banners and profiles print before it. */
export async function openShell(connection: Connection, identity: ShellIdentity, waits: Waits): Promise<Shell> {
  const hasTerminal = needingTerminal.has(connection);
  try {
    return await startShell(connection, identity, waits, hasTerminal);
  } catch (error) {
    if (hasTerminal || !wantsTerminal(error)) throw error;
    needingTerminal.add(connection);
    return startShell(connection, identity, waits, true);
  }
}

async function startShell(
  connection: Connection,
  identity: ShellIdentity,
  waits: Waits,
  hasTerminal: boolean,
): Promise<Shell> {
  const { shell, become } = identity;
  const { user } = connection;
  const [loggedIn, ready] = [newMarker(), newMarker()];
  const start = shellCommand(shell, ready);
  const becoming = become && becomeCommand(become, start);
  const command = becoming
    ? sh`${shell} -c ${sh`echo ${loggedIn} >&2; ${SILENCE_TRANSLATIONS}; exec ${hasTerminal ? withTerminal(shell, becoming) : becoming}`.text}`
    : start;
  const session = await waits.during(sessionWait(user, waits), undefined, (signal) =>
    untilAborted(connection.start(command.text), signal, (late) => late.close()),
  );
  const io = new FramedSession(session);
  try {
    const greeting: Promise<unknown> = become ? io.stderr.until(`${loggedIn}\n`) : io.until(`${ready}\n`);
    await waits.during(shellWait(user, waits, io), undefined, async (signal) => {
      if (!(await untilAborted(greeting, signal))) throw loginShellFault(connection, io);
    });
    if (become) {
      await waits.during(becomeWait(become, waits, io), undefined, (signal) =>
        untilAborted(escalate(connection, io, become, ready), signal),
      );
    }
    return new Shell(io);
  } catch (error) {
    io.close();
    throw error;
  }
}

function sessionWait(user: string, waits: Waits): Wait {
  return {
    stage: 'session',
    pending: () => `sshd to open a session for ${user}`,
    seconds: waits.loginSeconds,
    overdue: (seconds) =>
      new Fault(
        'ssh-unreachable',
        `${user} was let in, but sshd opened no session within ${seconds} s`,
        'Look for a session module in /etc/pam.d/sshd that hangs. On a very slow host, raise --timeout.',
      ),
  };
}

function shellWait(user: string, waits: Waits, io: FramedSession): Wait {
  return {
    stage: 'shell',
    pending: () => `the login shell of ${user} to run a command`,
    seconds: waits.loginSeconds,
    overdue: (seconds) =>
      new Fault(
        'ssh-unreachable',
        `the login shell of ${user} ran no command within ${seconds} s`,
        'Look for something in ~/.bashrc or PAM that hangs or starts another shell, such as "exec fish", and keep it to interactive logins. On a very slow host, raise --timeout.',
        saidBy(io),
      ),
  };
}

/** Patient, because sudo works after it has waited for the resolver several times over. */
function becomeWait({ method, user }: BecomeSettings, waits: Waits, io: FramedSession): Wait {
  return {
    stage: 'become',
    pending: () => `${method} to start a shell as ${user}`,
    seconds: waits.patientSeconds,
    overdue: (seconds) =>
      new Fault(
        'ssh-unreachable',
        `${method} started no shell as ${user} within ${seconds} s`,
        `Put the host's own name in its /etc/hosts, and look for a module in /etc/pam.d/${method} that hangs.`,
        saidBy(io),
      ),
  };
}

function saidBy(io: FramedSession): string[] {
  return [...lastLines(io.stdout.pending), ...lastLines(io.stderr.pending)];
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
  const evidence = saidBy(io);
  if (connection.isClosed) return new ConnectionLost(evidence);
  if (evidence.some((line) => line.includes('session request failed'))) return new SessionRefused();
  return new Fault(
    'ssh-unreachable',
    `${connection.user} logged in but got no shell: ${evidence.at(-1) ?? 'no reason given'}`,
    'Use an account that has a login shell, a password that has not expired, and no forced command.',
    evidence,
  );
}
