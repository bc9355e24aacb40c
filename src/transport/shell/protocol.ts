/**
 * The text that a long-lived shell is sent. The shell reads requests as its script, runs each in a subshell and
 * ends the answer with a random marker on both output streams. Only builtins are used, so a request costs one fork.
 */
import { randomUUID } from 'node:crypto';
import { Command, quote, script, sh } from '../command.js';
import type { CommandOptions } from '../host.js';
import { RESTORE_TRANSLATIONS } from './become.js';

/** Larger input may be streamed, because bash reads its script a byte at a time. */
export const INLINE_INPUT_BYTES = 128 * 1024;

/** dash and BusyBox read theirs in blocks, so text of up to this size is spared the three round trips of a stream. */
export const INLINE_TEXT_BYTES = 2 ** 20;

/** Follows the process ID of a shell that reads its script a byte at a time. */
export const BYTEWISE = 'bytewise';

export function newMarker(): string {
  return `tsprov-${randomUUID()}`;
}

/**
 * Prints `greeting` on both streams and becomes the shell. Commands may open /dev/stderr only if it is a pipe of
 * their own user; where it is not (a socket, or after sudo to an ordinary user), two `cat`s provide such pipes.
 * Has no `$`, backslash or `!`, so that it passes unharmed through `sudo -i` and any login shell.
 */
export function shellCommand(shell: string, greeting: string): Command {
  const greet = sh`echo ${greeting}; echo ${greeting} >&2`;
  const direct = sh`if [ -p /dev/stderr ] && [ -w /dev/stderr ]; then exec ${shell}; fi`;
  const piped = sh`{ ${shell} 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat`;
  return sh`${shell} -c ${sh`${greet}; ${direct}; ${piped}`.text}`;
}

/** In any request: the host's `uname -s`, as one word. A host that cannot say counts as Linux. */
export const SYSTEM_NAME = sh`"\${_tsprov_system:-Linux}"`;
export const IS_LINUX = sh`[ ${SYSTEM_NAME} = Linux ]`;

/**
 * Moves stderr to descriptor 7, which keeps the shell's own remarks ("Killed") out of the answers, and prints the
 * shell's process ID. `_tsprov_alone` fails if a process born since `_tsprov_mark` lives on in the shell's process
 * session or holds its output, or if that cannot be told cheaply.
 */
export const SETUP = `exec 7>&2 2>/dev/null
[ -r . ] && [ -x . ] || cd || cd /
${RESTORE_TRANSLATIONS.text}
_tsprov_system=$(uname -s)
_tsprov_last_pid() { read -r _tsprov_last _tsprov_last _tsprov_last _tsprov_last _tsprov_last </proc/loadavg; }
_tsprov_mark() { _tsprov_last_pid; _tsprov_pid=$_tsprov_last; }
_tsprov_session_of() { read -r _tsprov_stat </proc/$1/stat; set -- \${_tsprov_stat##*') '}; _tsprov_session=$4; }
_tsprov_alone() {
  _tsprov_last_pid && [ "$_tsprov_last" -gt "$_tsprov_pid" ] || return 1
  _tsprov_limit=$((_tsprov_pid + 2000))
  while [ "$_tsprov_pid" -lt "$_tsprov_last" ]; do
    [ "$_tsprov_last" -lt "$_tsprov_limit" ] || return 1
    _tsprov_pid=$((_tsprov_pid + 1))
    if [ -e /proc/$_tsprov_pid ]; then
      _tsprov_session_of $_tsprov_pid
      [ "$_tsprov_session" != "$_tsprov_own_session" ] || return 1
      for _tsprov_fd in /proc/$_tsprov_pid/fd/1 /proc/$_tsprov_pid/fd/2; do
        if [ $_tsprov_fd -ef /proc/$$/fd/1 ] || [ $_tsprov_fd -ef /proc/$$/fd/7 ]; then return 1; fi
      done
    fi
    [ "$_tsprov_pid" -lt "$_tsprov_last" ] || _tsprov_last_pid
  done
}
_tsprov_session_of $$; _tsprov_own_session=$_tsprov_session
echo $$ \${BASH_VERSION:+${BYTEWISE}} \${KSH_VERSION:+${BYTEWISE}} \${ZSH_VERSION:+${BYTEWISE}}
`;

export interface Request {
  readonly command: Command;
  readonly options: Pick<CommandOptions, 'cwd' | 'environment'>;
  /** Whether to look for processes that the command leaves behind. */
  readonly mayLeaveProcesses: boolean;
}

/** Follows the exit code when the shell must not be used again. */
export const SPENT = 'spent';

/** A request that carries its input. It is one compound command, so nothing runs if only a part arrives. */
export function requestText(request: Request, input: Buffer | undefined, marker: string): string {
  const child = input?.length
    ? `printf '${printfFormat(input)}' | ${subshell(request)}`
    : `${subshell(request)} </dev/null`;
  if (!request.mayLeaveProcesses) return `{ ${child}; ${answer('$?', marker)}; }\n`;
  const check = `_tsprov_status=$?; _tsprov_alone || _tsprov_status="$_tsprov_status ${SPENT}"`;
  return `{ _tsprov_mark; ${child}; ${check}; ${answer('$_tsprov_status', marker)}; }\n`;
}

/** A request whose command gets the rest of the shell's input. A line says when the shell has stopped reading. */
export function streamingRequestText(request: Request, marker: string): string {
  return `{ echo; ${subshell(request)}; ${answer(`$? ${SPENT}`, marker)}; exit; }\n`;
}

/** A request that runs in the shell itself, to change its descriptors or to replace it. */
export function inShellRequestText(command: Command, marker: string): string {
  return `{ { ${command.text}\n} 2>&7; ${answer('$?', marker)}; }\n`;
}

function answer(status: string, marker: string): string {
  return `echo "${marker}${status}" >&7; printf ${marker}`;
}

function subshell({ command, options: { cwd, environment = {} } }: Request): string {
  const assignments = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  const { text } = script([
    cwd === undefined ? undefined : sh`cd -P -- ${cwd} || exit`,
    assignments.length === 0 ? undefined : sh`export ${assignments} || exit`,
    new Command(`eval ${quote(command.text)}`),
  ]);
  return `( ${text} ) 2>&7 7>&-`;
}

/** A single-quotable format from which `printf` writes exactly these bytes. */
export function printfFormat(bytes: Buffer): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return bytes.toString('latin1').replace(/^-|['%\\]|[^\n -~]/g, (match) => (match === '%' ? '%%' : octal(match)));
}
