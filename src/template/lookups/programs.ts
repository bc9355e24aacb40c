import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { MAX_TEXT_FILE_BYTES } from '../../core/text-file.js';
import { expectText } from '../../values/callable.js';
import { pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { asList, expectChoice, expectDict, invalid } from '../filters/ansible/arguments.js';
import type { Lookup, PluginContext } from '../plugins.js';
import { booleanOption, defineLookup } from './define.js';

function outputOf(description: string, [program = '', ...args]: string[], options: SpawnSyncOptions): string {
  const result = spawnSync(program, args, { ...options, maxBuffer: MAX_TEXT_FILE_BYTES, encoding: 'utf8' });
  if (result.error) invalid(`${description} could not be run: ${result.error.message}`);
  if (result.status !== 0)
    invalid(`${description} returned ${result.status ?? result.signal}: ${result.stderr.trim()}`);
  return result.stdout;
}

function shellOutput(term: Value, { templar }: PluginContext): string {
  const command = pyStr(term);
  const playbookFolder = templar.variable('playbook_dir');
  const cwd = typeof playbookFolder === 'string' ? playbookFolder : templar.files.searchPath.at(-1);
  return outputOf(`the command '${command}'`, ['/bin/sh', '-c', command], { cwd });
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/(?:\r\n?|\n)$/, '').split(/\r\n?|\n/);
}

/** A line of a curl configuration. Given on standard input, it keeps passwords off the command line. */
function curlSetting(name: string, value: Value): string[] {
  if (value === null || typeof value === 'boolean') return value ? [name] : [];
  const text = pyStr(value);
  if (/[\r\n\0]/.test(text)) invalid(`the ${name} of a request cannot hold a line break`);
  return [`${name} = "${text.replace(/["\\]/g, '\\$&')}"`];
}

// A lookup cannot wait for a promise, so the request is made by a program.
const url = defineLookup(
  {
    split_lines: true,
    validate_certs: true,
    ca_path: null,
    ciphers: [],
    use_proxy: true,
    use_netrc: true,
    username: null,
    password: '',
    force_basic_auth: false,
    headers: new Map(),
    http_agent: 'ansible-httpget',
    force: false,
    follow_redirects: 'urllib2',
    timeout: 10n,
    unix_socket: null,
  },
  (terms, options) =>
    terms.flatMap((term) => {
      const redirects = expectChoice(
        options.follow_redirects,
        ['urllib2', 'all', 'safe', 'yes', 'none', 'no'],
        'follow_redirects',
      );
      const settings = Object.entries({
        url: expectText(term, 'a URL'),
        insecure: !booleanOption(options.validate_certs),
        cacert: options.ca_path,
        ciphers: asList(options.ciphers).map(pyStr).join(':') || null,
        noproxy: booleanOption(options.use_proxy) ? null : '*',
        'netrc-optional': booleanOption(options.use_netrc),
        user: options.username === null ? null : `${pyStr(options.username)}:${pyStr(options.password)}`,
        anyauth: options.username !== null && !booleanOption(options.force_basic_auth),
        'user-agent': options.http_agent,
        header: booleanOption(options.force) && 'Cache-Control: no-cache',
        'max-redirs': redirects.startsWith('no') ? 0n : 10n,
        'connect-timeout': options.timeout,
        'speed-time': BigInt(Math.ceil(Number(pyStr(options.timeout))) || 1),
        'unix-socket': options.unix_socket,
      });
      for (const [name, value] of expectDict(options.headers))
        settings.push(['header', `${pyStr(name)}: ${pyStr(value)}`]);
      const input = settings.flatMap(([name, value]) => curlSetting(name, value)).join('\n');
      const curl = [
        'curl',
        '--disable',
        '--silent',
        '--show-error',
        '--fail',
        '--location',
        '--globoff',
        '--config',
        '-',
      ];
      const body = outputOf(`curl, asked for ${pyStr(term).replace(/\/\/[^/]*@/, '//')},`, curl, { input });
      return booleanOption(options.split_lines) ? linesOf(body) : [body];
    }),
  { unsupported: ['use_gssapi', 'unredirected_headers'] },
);

export const programLookups: Record<string, Lookup> = {
  pipe: defineLookup({}, (terms, _, context) => terms.map((term) => shellOutput(term, context).trimEnd())),
  lines: defineLookup({}, (terms, _, context) => terms.flatMap((term) => linesOf(shellOutput(term, context)))),
  url,
};
