import { EXIT_ON_SIGNALS, sh, type Command } from '../../../transport/command.js';
import type { CommandOptions, CommandResult, Host } from '../../../transport/host.js';
import { hostPath } from '../host-path.js';

/** A GET that the host makes by itself. Nothing of it but the paths of TLS files appears in a process list. */
export interface HostDownload {
  /** http or https. A login in it goes to that server alone. */
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string | string[]>>;
  /** Seconds without progress. */
  readonly timeout: number;
  /** Bytes a second below which there is no progress. Only curl can tell. */
  readonly leastRate?: number | undefined;
  /** If false, a redirect is a `status` like any other. */
  readonly followRedirects: boolean;
  /** Left out, the host's environment decides. */
  readonly proxy?: URL | 'none';
  readonly validateCerts?: boolean | undefined;
  /** Paths on the host. */
  readonly caFile?: string | undefined;
  readonly certFile?: string | undefined;
  readonly keyFile?: string | undefined;
}

export interface ReplyHead {
  readonly status: number;
  /** `Not Found`. */
  readonly reason: string;
  /** By names in lower case. */
  readonly headers: ReadonlyMap<string, readonly string[]>;
}

export type DownloadOutcome =
  /** Status 200, and all of the body is in the file. After any other outcome the file is the caller's to remove. */
  | ({ readonly kind: 'saved' } & ReplyHead)
  | ({ readonly kind: 'status' } & ReplyHead)
  /** No whole reply was saved: the name, the connection, TLS or the disk failed. */
  | { readonly kind: 'unreachable'; readonly timedOut: boolean; readonly cause: string }
  /** BusyBox's wget does not count: it takes secrets only as arguments, and may not check certificates. */
  | { readonly kind: 'no-program' };

/** Has the host fetch a URL into `path`, whose folder must exist, in one round trip. */
export async function downloadOnHost(
  host: Host,
  download: HostDownload,
  path: string,
  options: CommandOptions = {},
): Promise<DownloadOutcome> {
  const { command, stdin } = downloadScript(download, sh`${path}`);
  return downloadOutcome(await host.run(command, { ...options, stdin, mayLeaveProcesses: false }));
}

/** For a caller that does more in the same round trip. The command reads all of `stdin`, and never exits the script. */
export function downloadScript(download: HostDownload, path: Command): { command: Command; stdin: string } {
  const { url, proxy, caFile, certFile, keyFile } = download;
  const files = (...options: [string, string, string]): Command[] =>
    [caFile, certFile, keyFile].flatMap((file, index) => (file ? [sh`${options[index]!} ${hostPath(file)}`] : []));
  const command = sh`(
${proxy ? sh`unset no_proxy NO_PROXY` : []}
IFS= read -r url; file=${path}; export LC_ALL=C
if command -v curl >/dev/null; then
  echo curl; true >"$file" || exit
  sed -n 's/^curl //p' | curl -q -K - -D - -o "$file" ${files('--cacert', '--cert', '--key')}
elif wget --version 2>/dev/null | grep -q '^GNU Wget 1'; then
  echo wget; settings=$(mktemp "$file.XXXXXX") || exit
  trap 'rm -f "$settings"' EXIT; ${EXIT_ON_SIGNALS}
  sed -n 's/^wget //p' >"$settings" || exit
  printf '%s\\n' "$url" |
    wget --config="$settings" -i - -O "$file" ${files('--ca-certificate', '--certificate', '--private-key')} 2>&1
else echo none; exit 127; fi
)`;
  const lines = [
    url.href,
    ...curlSettings(download).map((line) => `curl ${line}`),
    ...wgetSettings(download).map((line) => `wget ${line}`),
  ];
  if (lines.some((line) => /[\0\r\n]/.test(line))) throw new RangeError('a header cannot hold a line break');
  return { command, stdin: `${lines.join('\n')}\n` };
}

function headerPairs({ headers = {} }: HostDownload): (readonly [string, string])[] {
  return Object.entries(headers).flatMap(([name, values]) => [values].flat().map((value) => [name, value] as const));
}

function curlSettings(download: HostDownload): string[] {
  const { url, timeout, proxy } = download;
  const set = (name: string, value: string | number): string =>
    `${name} = "${String(value).replace(/["\\]/g, '\\$&')}"`;
  return [
    // HTTP/2 has no reason phrases.
    ...['silent', 'show-error', 'globoff', 'http1.1', set('url', url.href), set('proto', '=http,https')],
    ...[set('connect-timeout', timeout), set('speed-time', timeout), set('speed-limit', download.leastRate ?? 1)],
    ...(download.followRedirects ? ['location', set('max-redirs', 10)] : []),
    ...(download.validateCerts === false ? ['insecure'] : []),
    ...(proxy ? [set('proxy', proxy === 'none' ? '' : proxy.href)] : []),
    ...headerPairs(download).map(([name, value]) => set('header', value.trim() ? `${name}: ${value}` : `${name};`)),
  ];
}

function wgetSettings(download: HostDownload): string[] {
  const { timeout, proxy } = download;
  return [
    ...['server_response = on', 'progress = dot:giga', 'tries = 1', 'netrc = off', 'hsts = off', 'iri = off'],
    `timeout = ${timeout}`,
    `max_redirect = ${download.followRedirects ? 10 : 0}`,
    ...(download.validateCerts === false ? ['check_certificate = off'] : []),
    ...(proxy === 'none' ? ['use_proxy = off'] : []),
    ...(proxy instanceof URL ? [`http_proxy = ${proxy.href}`, `https_proxy = ${proxy.href}`] : []),
    ...headerPairs(download).map(([name, value]) => `header = ${name}: ${value}`),
  ];
}

const CURL_TIMED_OUT = 28;
/** "Authentication failed" and "the server issued an error". */
const WGET_GOT_STATUS = [6, 8];

export function downloadOutcome(result: Pick<CommandResult, 'exitCode' | 'stdout' | 'stderr'>): DownloadOutcome {
  const { exitCode, stdout, stderr } = result;
  const [program, ...lines] = stdout.split(/\r?\n/);
  if (program === 'none') return { kind: 'no-program' };
  const isWget = program === 'wget';
  const head = lastHead(isWget ? lines.flatMap((line) => /^ {2}(\S.*)/.exec(line)?.[1] ?? []) : lines);
  if (head?.status === 200 && exitCode === 0) return { kind: 'saved', ...head };
  if (head && head.status !== 200 && (exitCode === 0 || (isWget && WGET_GOT_STATUS.includes(exitCode))))
    return { kind: 'status', ...head };
  // wget's other lines repeat the URL, whose query may be a secret.
  const remarks = isWget ? lines.filter((line) => /^\S/.test(line) && !/:\/\/|^Giving up/.test(line)).slice(-1) : [];
  const cause = stderr.trim().split('\n')[0] || (remarks[0] ?? `exit code ${exitCode}`);
  return { kind: 'unreachable', cause, timedOut: isWget ? /timed out/.test(cause) : exitCode === CURL_TIMED_OUT };
}

/** Proxies, redirects and interim replies each add a head before the one that counts. */
function lastHead(lines: readonly string[]): ReplyHead | undefined {
  let head: (ReplyHead & { headers: Map<string, string[]> }) | undefined;
  for (const line of lines) {
    const [, status, reason = ''] = /^HTTP\/[\d.]+ (\d{3}) ?(.*)/.exec(line) ?? [];
    if (status) head = { status: Number(status), reason, headers: new Map() };
    const [, name, value = ''] = /^([\w-]+):(.*)/.exec(line) ?? [];
    if (name) head?.headers.set(name.toLowerCase(), [...(head.headers.get(name.toLowerCase()) ?? []), value.trim()]);
  }
  return head;
}
