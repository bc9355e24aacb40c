import { Readable } from 'node:stream';
import { script, sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { DISCARD_SCRATCH, makeScratch } from '../scratch.js';
import type { Exchange, Reply } from './exchange.js';
import { downloadOutcome, downloadScript, type HostDownload, type ReplyHead } from './host-download.js';
import { ClientUnfit, type HttpClient, type UrlRequest } from './open-url.js';

export interface HostClientOptions {
  readonly algorithms: readonly string[];
  /** Where the file waits, instead of the home folder. */
  readonly folder?: string | undefined;
}

const PREFIX = '.tsprov-download';
const FILE = sh`"$scratch/content"`;
/** curl and wget do not agree with Python on other characters. */
const PLAIN = /^[ -[\]-~]*$/;

/** A run that is killed between two requests leaves its file. */
const REMOVE_LEFTOVERS = sh`find "$parent/" -maxdepth 1 -name ${`${PREFIX}-*`} -user "$(id -u)" -mtime +0 \
-exec rm -rf {} + 2>/dev/null`;

/** Makes GET requests with the host's curl or wget. The body of a 200 stays there, in a private folder. */
export class HostClient implements HttpClient {
  readonly readsTlsFiles = false;
  digests: Record<string, string> = {};
  private scratch: string | undefined;

  constructor(
    private readonly host: HostReader,
    private readonly request: UrlRequest,
    private readonly options: HostClientOptions,
  ) {}

  get path(): string {
    return `${this.scratch}/content`;
  }

  async exchange(details: Exchange): Promise<Reply> {
    const { command, stdin } = downloadScript(this.downloadOf(details), FILE);
    const whole = script([
      makeScratch({ preferHome: true, prefix: PREFIX, within: this.options.folder }),
      DISCARD_SCRATCH,
      sh`output=$( ${command} ); code=$?`,
      sh`if [ $code = 0 ] && printf '%s\\n' "$output" | grep '^ *HTTP/' | tail -n 1 | grep -q '^ *[^ ]* 200'; then
${this.printDigests()}; printf '\\0%s\\0' "$scratch"; ${REMOVE_LEFTOVERS}; trap - EXIT
else printf '\\0\\0'; fi`,
      sh`printf %s "$output"; exit $code`,
    ]);
    const { exitCode, stdout, stderr } = await this.host.read(whole, { stdin });
    const [digests = '', scratch, output = ''] = stdout.split('\0');
    this.scratch = scratch || undefined;
    const outcome = downloadOutcome({ exitCode, stdout: output, stderr });
    if (outcome.kind === 'unreachable' && outcome.timedOut) throw new Error('timed out');
    if (outcome.kind === 'unreachable' || outcome.kind === 'no-program') throw new ClientUnfit();
    const { status, reason, headers } = outcome;
    const names = ['location', 'content-disposition', 'set-cookie'].flatMap((name) => headers.get(name) ?? []);
    if (!names.every((name) => PLAIN.test(name)) || (status === 200 && !scratch)) throw new ClientUnfit();
    if (status === 200) this.keepDigests(this.isCompressed(outcome) ? await this.decompress() : digests);
    // The body needs no more decoding.
    const fields = Array.from(headers).filter(([name]) => name !== 'content-encoding');
    const pairs = fields.map(([name, values]) => [name, name === 'set-cookie' ? [...values] : values[0]] as const);
    const head = { statusCode: status, statusMessage: reason, headers: Object.fromEntries(pairs) };
    return { head, body: Readable.from([]) };
  }

  async discard(): Promise<void> {
    const { scratch } = this;
    this.scratch = undefined;
    if (scratch && !this.request.signal.aborted) await this.host.read(sh`rm -rf -- ${scratch}`);
  }

  private downloadOf({ url, headers, proxy, timeout }: Exchange): HostDownload {
    const { validate_certs, ca_path, client_cert, client_key, ciphers } = this.request;
    const byName = new Map(Object.entries(headers).map((header) => [header[0].toLowerCase(), header]));
    const isPlain = [...byName.values()].every(
      ([name, value]) => /^[\w-]+$/.test(name) && /^[ -~]*$/.test(String(value)),
    );
    if (!isPlain || ciphers) throw new ClientUnfit();
    return {
      // A login goes in a header, when it is due.
      url: Object.assign(new URL(url), { username: '', password: '' }),
      headers: Object.fromEntries(byName.values()),
      timeout,
      followRedirects: false,
      proxy: proxy ?? 'none',
      validateCerts: validate_certs,
      caFile: ca_path,
      certFile: client_cert,
      keyFile: client_key ?? client_cert,
    };
  }

  private isCompressed({ headers }: ReplyHead): boolean {
    return this.request.decompress !== false && headers.get('content-encoding')?.[0] === 'gzip';
  }

  private async decompress(): Promise<string> {
    const command = sh`scratch=${this.scratch!}; gzip -dc <${FILE} >${FILE}.plain && mv -f ${FILE}.plain ${FILE} || exit
${this.printDigests()}`;
    const { exitCode, stdout } = await this.host.read(command);
    if (exitCode !== 0) throw new ClientUnfit();
    return stdout;
  }

  /** One that the host cannot compute is an empty line. */
  private printDigests(): Command {
    // OpenSSL uses the processor's instructions for hashes, which coreutils often does not.
    const print = (name: string): Command =>
      sh`{ openssl dgst ${`-${name}`} -r <${FILE} || ${`${name}sum`} <${FILE} || echo; } 2>/dev/null`;
    return script([sh`:`, ...this.options.algorithms.map(print)]);
  }

  private keepDigests(printed: string): void {
    const values = printed.split('\n').map((line) => line.split(' ')[0]!);
    this.digests = Object.fromEntries(this.options.algorithms.map((name, index) => [name, values[index]!]));
    if (!Object.values(this.digests).every(Boolean)) throw new ClientUnfit();
  }
}
