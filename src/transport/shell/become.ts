import { Command, sh } from '../command.js';
import { Fault, lastLines } from '../errors.js';
import type { BecomeSettings } from '../settings.js';

const SUDO_PROMPT = '[tsprov] password:';
/** sudo-rs frames the prompt, and adds PAM's: `[sudo: PROMPT] Password: `. */
const ANY_SUDO_PROMPT = /\[sudo[\w-]*: \[tsprov\] password:\][^:\n]*:?|\[tsprov\] password:/g;

/**
 * gettext stops at `C` in its list of languages, so sudo, su and PAM complain in the words that are known here.
 * The rest of the list passes through them, and the shell that they start takes this head off again.
 */
const UNTRANSLATED = 'C:tsprov:';
export const SILENCE_TRANSLATIONS = sh`export LANGUAGE="${UNTRANSLATED}\${LANGUAGE-}"`;
export const RESTORE_TRANSLATIONS = sh`case \${LANGUAGE-} in
${UNTRANSLATED}) unset LANGUAGE ;;
${UNTRANSLATED}*) LANGUAGE=\${LANGUAGE#${UNTRANSLATED}} ;;
esac`;

export function becomeCommand(become: BecomeSettings, command: Command): Command {
  // `become_exe` may be several words, as in `sudo su -`.
  const executable = new Command(become.executable);
  if (become.method === 'su') return sh`${executable} ${become.flags} ${become.user} -c ${command.text}`;
  const asking = become.password === undefined ? ['-n'] : ['-S', '-p', SUDO_PROMPT];
  const flags = [...interactive(become.flags), ...asking];
  return sh`${executable} ${flags} -u ${become.user} ${command}`;
}

/**
 * Gives a command a controlling terminal, which is all that sudo's `requiretty` asks for. Its input and its two
 * outputs go around the terminal, which would merge and alter them.
 */
export function withTerminal(shell: string, command: Command): Command {
  const inner = sh`exec ${command} <&3 >&4 2>&5 3<&- 4>&- 5>&-`;
  return sh`env SHELL=${shell} script -q -c ${inner.text} /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null`;
}

export function wantsTerminal(error: unknown): boolean {
  return error instanceof Fault && error.evidence.some((line) => line.includes('must have a tty'));
}

function interactive(flags: readonly string[]): string[] {
  return flags
    .map((flag) => (/^-[A-Za-z]+$/.test(flag) ? flag.replace('n', '') : flag))
    .filter((flag) => flag !== '-' && flag !== '--non-interactive');
}

/** sudo is given its prompt. That of su, in any language, is an unfinished line that ends in a colon. */
export function endsInPrompt({ method }: BecomeSettings, stderr: string): boolean {
  const line = stderr.slice(stderr.lastIndexOf('\n') + 1).trimEnd();
  if (method === 'sudo') return line.includes(SUDO_PROMPT);
  // A complaint may arrive in pieces, and so end in a colon for a moment.
  return /[:：]$/.test(line) && !/^(\S*\/)?(sudo|su|sh)(-rs)?:/.test(line);
}

export function missingPassword({ method }: BecomeSettings, loginUser: string, stderr = ''): Fault {
  const alternative = method === 'sudo' ? `, or give ${loginUser} NOPASSWD in sudoers` : '';
  return new Fault(
    'sudo-password-required',
    `Missing ${method} password`,
    `Pass -K or set ansible_become_password${alternative}.`,
    lastLines(stderr),
  );
}

export function incorrectPassword({ method, user }: BecomeSettings, loginUser: string): Fault {
  return new Fault(
    'sudo-password-required',
    `Incorrect ${method} password`,
    `Give the password of ${method === 'sudo' ? loginUser : user} with -K or in ansible_become_password.`,
  );
}

/** Names the cause when sudo or su has ended without starting the shell. */
export function becomeFault(become: BecomeSettings, loginUser: string, stderr: string): Fault {
  if (/(password|interactive authentication|interaction|terminal) is required/i.test(stderr)) {
    return missingPassword(become, loginUser, stderr);
  }
  if (
    become.password !== undefined &&
    /authentication fail|incorrect (password|authentication)|sorry, try/i.test(stderr)
  ) {
    return incorrectPassword(become, loginUser);
  }
  const evidence = lastLines(stderr.replace(ANY_SUDO_PROMPT, ''));
  const message = `${loginUser} cannot become ${become.user} with ${become.method}: ${evidence[0] ?? 'no reason given'}`;
  return new Fault('become-failed', message, becomeFix(become, loginUser, stderr), evidence);
}

function becomeFix({ method, user }: BecomeSettings, loginUser: string, stderr: string): string {
  if (/must have a tty|^env: .*script/m.test(stderr)) {
    return `sudo is set to requiretty. Install the program script, of util-linux, or add "Defaults:${loginUser} !requiretty" to sudoers.`;
  }
  if (/must be run from a terminal/.test(stderr)) return 'This su needs a terminal. Use become_method: sudo.';
  if (/expired/i.test(stderr)) return `Renew the password or the account of ${method === 'sudo' ? loginUser : user}.`;
  if (/unknown (user|id)|does not exist|user '.*' not found/i.test(stderr))
    return `Create the user ${user}, or correct become_user.`;
  if (/not found|no such file/i.test(stderr))
    return `Install ${method}, choose another become_method, or log in as ${user}.`;
  if (/not available/.test(stderr)) return `${user} has no login shell. Set become_flags to "-s /bin/sh".`;
  return method === 'sudo'
    ? `Allow it in sudoers: "${loginUser} ALL=(${user}) NOPASSWD: ALL".`
    : `Check that "su ${user}" works for ${loginUser}.`;
}
