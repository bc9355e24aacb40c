// What a host's own resolver and routing table say.
import { sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { nonEmptyLines, readAnswer } from '../../../transport/probe.js';
import { checked, searchFor } from '../../../transport/question.js';

/** A dead resolver costs two seconds in place of ten. */
const GETENT = sh`RES_OPTIONS='timeout:1 attempts:2' timeout 20 getent`;
const NO_SUCH_KEY = 2;
const TIMED_OUT = 124;
/** The exit code of `ip` when the kernel has said no. */
const NO_ROUTE = 2;

/** Each name's addresses, or for `hosts` each address's names. Those without an answer are missing. */
export async function lookUp(
  remote: HostReader,
  database: 'ahosts' | 'hosts',
  keys: readonly string[],
): Promise<Map<string, string[]>> {
  const answers = new Map<string, string[]>();
  if (keys.length === 0) return answers;
  const getent = checked(sh`${GETENT} ${database} -- "$key"`, [NO_SUCH_KEY, TIMED_OUT]);
  const command = sh`for key in ${keys}; do ${getent} | while read -r line; do echo "$key $line"; done & done; wait`;
  const output = await readAnswer(remote, searchFor("its resolver's answers", command));
  for (const [key = '', address = '', ...names] of nonEmptyLines(output).map((line) => line.split(/\s+/))) {
    answers.set(key, [...new Set([...(answers.get(key) ?? []), ...(database === 'ahosts' ? [address] : names)])]);
  }
  return answers;
}

export interface Route {
  readonly device: string | undefined;
  readonly source: string | undefined;
  readonly gateway: string | undefined;
}

/** How the host would send to each address. Those that it has no route to are missing. */
export async function routesTo(remote: HostReader, addresses: readonly string[]): Promise<Map<string, Route>> {
  if (addresses.length === 0) return new Map();
  const get = checked(sh`ip -o route get "$to"`, [NO_ROUTE]);
  const command = sh`for to in ${[...new Set(addresses)]}; do route=$(${get}) && echo "$to $route"; done`;
  const output = await readAnswer(remote, searchFor('the routes', command));
  return new Map(nonEmptyLines(output).map((line) => [line.split(' ', 1)[0]!, parseRoute(line)]));
}

export function parseRoute(line: string): Route {
  const after = (word: string): string | undefined => new RegExp(` ${word} (?:inet6? )?(\\S+)`).exec(line)?.[1];
  return { device: after('dev'), source: after('src'), gateway: after('via') };
}
