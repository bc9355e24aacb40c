import { splitShellWords } from '../../values/shell-words.js';
import { formatEndpoint } from '../errors.js';
import type { SshConfig } from './config.js';

/** How the bytes get to an SSH server. */
export type Route =
  | { readonly kind: 'direct' }
  /** Through another host, which `args` name as an ssh command line would. */
  | { readonly kind: 'jump'; readonly args: readonly string[] }
  | { readonly kind: 'command'; readonly command: string };

export function routeTo(config: SshConfig): Route {
  const jumps = config.get('proxyjump');
  if (jumps !== undefined) return { kind: 'jump', args: lastJump(config.expandTokens(jumps), config.args) };
  const command = config.get('proxycommand');
  if (command === undefined) return { kind: 'direct' };
  const args = forwardingSshArgs(config, command);
  return args ? { kind: 'jump', args } : { kind: 'command', command: config.expandTokens(command) };
}

/** As ssh does it: the last hop is reached through the others, and inherits no option but `-F`. */
function lastJump(jumps: string, parentArgs: readonly string[]): string[] {
  const hops = jumps.split(',');
  const last = hops.pop()!.replace(/^ssh:\/\//, '');
  const [, user, host, port] = /^(?:(.*)@)?(.*?)(?::(\d+))?$/.exec(last)!;
  const fileAt = parentArgs.findLastIndex((arg) => arg.startsWith('-F'));
  return [
    ...(fileAt < 0 ? [] : parentArgs.slice(fileAt, fileAt + (parentArgs[fileAt] === '-F' ? 2 : 1))),
    ...(hops.length > 0 ? ['-J', hops.join(',')] : []),
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', port] : []),
    host!.replace(/^\[(.*)\]$/, '$1'),
  ];
}

/** The rest of a plain `ssh -W %h:%p ...`, so that all hosts can share one connection instead of one ssh each. */
function forwardingSshArgs(config: SshConfig, command: string): string[] | undefined {
  if (/[$`|;&<>()*?#]/.test(command)) return undefined;
  let words: string[];
  try {
    words = splitShellWords(config.expandTokens(command));
  } catch {
    return undefined;
  }
  const [program, ...args] = words[0] === 'exec' ? words.slice(1) : words;
  const at = args.indexOf('-W');
  const { hostname, port } = config;
  const isToTarget = [formatEndpoint(hostname, port), `[${hostname}]:${port}`, `${hostname}:${port}`].includes(
    args[at + 1]!,
  );
  if ((program !== 'ssh' && program !== '/usr/bin/ssh') || at < 0 || !isToTarget) return undefined;
  // The shell would have expanded these.
  return args.toSpliced(at, 2).map((arg) => arg.replace(/^~(?=\/)/, () => config.environment.HOME ?? '~'));
}
