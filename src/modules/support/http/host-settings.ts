import { ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { hostPath } from '../host-path.js';
import { probe } from '../system-tools.js';

export interface TrustOptions {
  readonly validate_certs?: boolean | undefined;
  readonly ca_path?: string | undefined;
  readonly client_cert?: string | undefined;
  readonly client_key?: string | undefined;
  readonly use_proxy?: boolean | undefined;
  readonly use_netrc?: boolean | undefined;
}

/** What a client on the host would use for one URL. */
export interface HostSettings {
  readonly proxy: URL | undefined;
  /** `user:password` from `~/.netrc`. */
  readonly login: string | undefined;
  readonly tls: {
    readonly ca: string | undefined;
    readonly cert: string | undefined;
    readonly key: string | undefined;
  };
}

const PRINT_TRUST_STORE = sh`for file in "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt \
/etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem; do
if [ -f "$file" ]; then exec cat "$file"; fi; done`;

export async function readHostSettings(
  host: HostReader,
  url: URL,
  options: TrustOptions,
  readsTlsFiles = true,
): Promise<HostSettings> {
  const secure = url.protocol === 'https:';
  const readsTls = secure && readsTlsFiles;
  const print = (path: string | undefined): Command | undefined =>
    readsTls && path ? sh`cat -- ${hostPath(path)}` : undefined;
  const answers = await probe(host, {
    proxy: secure ? sh`printf %s "\${https_proxy:-$HTTPS_PROXY}"` : sh`printf %s "\${http_proxy:-$HTTP_PROXY}"`,
    noProxy: sh`printf %s "\${no_proxy:-$NO_PROXY}"`,
    netrc: options.use_netrc === false ? undefined : sh`cat "\${NETRC:-$HOME/.netrc}" || :`,
    ca: print(options.ca_path) ?? (readsTls && options.validate_certs !== false ? PRINT_TRUST_STORE : undefined),
    cert: print(options.client_cert),
    key: print(options.client_key ?? options.client_cert),
  });
  const failure = Object.values(answers).find(({ exitCode }) => exitCode !== 0);
  if (failure) throw new ModuleFailure(`failed to read a TLS file: ${failure.stderr.trim()}`);
  const proxy = answers.proxy.stdout;
  const usesProxy = proxy !== '' && options.use_proxy !== false && !bypassesProxy(url, answers.noProxy.stdout);
  const text = (name: 'ca' | 'cert' | 'key'): string | undefined => answers[name].stdout || undefined;
  return {
    proxy: usesProxy ? new URL(proxy.includes('://') ? proxy : `http://${proxy}`) : undefined,
    login: netrcLogin(answers.netrc.stdout, url.hostname),
    tls: { ca: text('ca'), cert: text('cert'), key: text('key') },
  };
}

export function bypassesProxy(url: URL, noProxy: string): boolean {
  const names = noProxy.split(',').map((name) => name.trim().replace(/^\./, '').toLowerCase());
  return (
    noProxy === '*' || names.some((name) => [url.hostname, url.host].some((own) => `.${own}`.endsWith(`.${name}`)))
  );
}

export function netrcLogin(netrc: string, machine: string): string | undefined {
  const entries = netrc.split(/(?:^|\s)(?=machine\s|default\s)/).map((entry) => entry.trim().split(/\s+/));
  const entry =
    entries.find(([kind, name]) => kind === 'machine' && name === machine) ??
    entries.find(([kind]) => kind === 'default');
  const field = (name: string): string | undefined =>
    entry?.includes(name) ? entry[entry.indexOf(name) + 1] : undefined;
  return field('login') && field('password') ? `${field('login')}:${field('password')}` : undefined;
}
