// How the host reaches its cluster: by the task's options, then the K8S_AUTH_ variables, then a kubeconfig.
import { posix } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type { Arguments, ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { parseBoolean } from '../../../values/boolean.js';
import { pyStr } from '../../../values/text.js';
import { isDict, type Value } from '../../../values/value.js';
import { parseYaml } from '../../../values/yaml-load.js';
import { basicAuthorization } from '../../support/http/exchange.js';
import { bypassesProxy, readHostSettings } from '../../support/http/host-settings.js';
import { checked, readTool } from '../../support/system-tools.js';
import { fieldAt, listAt, textAt } from '../fields.js';
import { onController, readHostFile, readIfThere } from '../host-files.js';

/** The options that Helm has too. */
export const clusterArguments = {
  kubeconfig: { type: 'raw' },
  context: { type: 'str' },
  host: { type: 'str' },
  api_key: { type: 'str', secret: true },
  ca_cert: { type: 'path', aliases: ['ssl_ca_cert'] },
  validate_certs: { type: 'bool', aliases: ['verify_ssl'] },
} as const satisfies ArgumentSpecs;

export const accessArguments = {
  ...clusterArguments,
  username: { type: 'str' },
  password: { type: 'str', secret: true },
  client_cert: { type: 'path', aliases: ['cert_file'] },
  client_key: { type: 'path', aliases: ['key_file'] },
  proxy: { type: 'str' },
  no_proxy: { type: 'str' },
  impersonate_user: { type: 'str' },
  impersonate_groups: { type: 'str[]' },
} as const satisfies ArgumentSpecs;

export type AccessArguments = Arguments<typeof accessArguments>;

export interface Access {
  readonly server: URL;
  readonly proxy: URL | undefined;
  readonly tls: ConnectionOptions;
  readonly headers: Readonly<Record<string, string | string[]>>;
}

/** A cluster or a user, and the folder from which its paths count. */
interface Entry {
  readonly fields: Value | undefined;
  readonly folder: string;
}

type Setting = (name: keyof AccessArguments) => string | undefined;

/** The task's options, with the host's variables for those that it leaves out. */
export async function readSettings(
  { host }: ModuleContext,
  args: Partial<AccessArguments>,
): Promise<{ setting: Setting; files: string[] }> {
  const specs = Object.entries<ArgumentSpecs[string]>(accessArguments);
  const values = specs.map(([name, { aliases = [] }]) => {
    const variables = [name, ...aliases].map((each) => `K8S_AUTH_${each.toUpperCase()}`);
    return sh`"$(${variables.map((variable) => sh`printenv ${variable} ||`)} :)"`;
  });
  const { stdout } = checked(await readTool(host, sh`printf '%s\\0' "\${KUBECONFIG:-$HOME/.kube/config}" ${values}`));
  const [files = '', ...found] = stdout.split('\0');
  const setting: Setting = (name) => {
    const given = args[name] ?? '';
    return (
      (Array.isArray(given) ? given.map(pyStr).join() : pyStr(given)) ||
      found[specs.findIndex(([each]) => each === name)] ||
      undefined
    );
  };
  return { setting, files: files.split(':').filter(Boolean) };
}

async function loadConfigs(context: ModuleContext, paths: readonly string[], isRequired: boolean): Promise<Entry[]> {
  const configs = paths.map(async (path) => {
    const text = await (isRequired ? readHostFile : readIfThere)(context, path);
    return {
      fields: parseYaml(text ?? '', { file: path }),
      folder: posix.dirname(onController(context, path) ?? path),
    };
  });
  return Promise.all(configs);
}

/** As for kubectl, the first file that has a name wins. */
function entryNamed(configs: readonly Entry[], kind: string, name: string | undefined): Entry {
  const entries = configs.flatMap(({ fields, folder }) =>
    listAt(fields, `${kind}s`).flatMap((item) =>
      textAt(item, 'name') === name ? [{ fields: fieldAt(item, kind), folder }] : [],
    ),
  );
  if (name !== undefined && !entries[0])
    throw new ModuleFailure(`Invalid kube-config file. It has no ${kind} named '${name}'`);
  return entries[0] ?? { fields: undefined, folder: '' };
}

/** Runs a credential plugin, such as a cloud's, on the host. */
async function pluginCredentials({ host }: ModuleContext, { fields, folder }: Entry): Promise<Value | undefined> {
  const [plugin, command] = [fieldAt(fields, 'exec'), textAt(fields, 'exec', 'command')];
  if (!command) return undefined;
  const info = { apiVersion: textAt(plugin, 'apiVersion'), kind: 'ExecCredential', spec: { interactive: false } };
  const variables = listAt(plugin, 'env').map((each) => `${textAt(each, 'name')}=${textAt(each, 'value') ?? ''}`);
  const program = /^[^/]+\//.test(command) ? posix.join(folder, command) : command;
  // Its variables may be keys, so they stay out of the process list.
  const stdin = sh`export ${[...variables, `KUBERNETES_EXEC_INFO=${JSON.stringify(info)}`]}
exec ${program} ${listAt(plugin, 'args').map(pyStr)} </dev/null`.text;
  const { exitCode, stdout, stderr } = await host.read(sh`sh -s`, { stdin });
  if (exitCode !== 0) throw new ModuleFailure(`The kubeconfig's credential plugin ${command} failed: ${stderr.trim()}`);
  return fieldAt(parseYaml(stdout), 'status');
}

export async function readAccess(context: ModuleContext, args: AccessArguments): Promise<Access> {
  const { setting, files } = await readSettings(context, args);
  const named = setting('kubeconfig');
  const hasOwnLogin = setting('host') && (setting('api_key') ?? setting('password') ?? setting('client_key'));
  const configs = isDict(args.kubeconfig)
    ? [{ fields: args.kubeconfig, folder: '.' }]
    : await loadConfigs(
        context,
        named?.split(':') ?? (hasOwnLogin && !setting('context') ? [] : files),
        named !== undefined,
      );
  const current = setting('context') ?? configs.map(({ fields }) => textAt(fields, 'current-context')).find(Boolean);
  const chosen = entryNamed(configs, 'context', current).fields;
  const [cluster, user] = ['cluster', 'user'].map((kind) => entryNamed(configs, kind, textAt(chosen, kind))) as [
    Entry,
    Entry,
  ];
  const address = setting('host') ?? textAt(cluster.fields, 'server');
  if (!address)
    throw new ModuleFailure(
      `Could not create API client: ${context.hostName} has no kubeconfig with a context at ${named ?? files.join(', ')}. Name one with the option kubeconfig`,
    );
  if (fieldAt(user.fields, 'auth-provider'))
    throw new ModuleFailure("The kubeconfig's auth-provider is not supported: use an exec plugin or a token");

  const fileOf = async ({ fields, folder }: Entry, field: string, option?: string): Promise<string | undefined> => {
    const [data, path] = [textAt(fields, `${field}-data`), textAt(fields, field)];
    if (option) return readHostFile(context, option);
    if (data) return Buffer.from(data, 'base64').toString();
    return path && readHostFile(context, path.startsWith('/') ? path : posix.join(folder, path));
  };
  const [ca, cert, key, tokenInFile, plugin] = await Promise.all([
    fileOf(cluster, 'certificate-authority', setting('ca_cert')),
    fileOf(user, 'client-certificate', setting('client_cert')),
    fileOf(user, 'client-key', setting('client_key')),
    fileOf(user, 'tokenFile'),
    setting('api_key') ? undefined : pluginCredentials(context, user),
  ]);
  const server = urlOf(address, 'https');
  const verifies =
    parseBoolean(setting('validate_certs')) ?? fieldAt(cluster.fields, 'insecure-skip-tls-verify') !== true;
  const own = verifies && !ca ? await readHostSettings(context.host, server, { use_netrc: false }) : undefined;
  const proxy = setting('proxy') ?? textAt(cluster.fields, 'proxy-url');
  const token = setting('api_key') ?? textAt(plugin, 'token') ?? textAt(user.fields, 'token') ?? tokenInFile;
  const [username, password] = (['username', 'password'] as const).map(
    (name) => setting(name) ?? textAt(user.fields, name),
  );
  const authorization = token
    ? `Bearer ${token.trim()}`
    : username && basicAuthorization(`${username}:${password ?? ''}`);
  const actor = setting('impersonate_user') ?? textAt(user.fields, 'as');
  const groups =
    args.impersonate_groups ?? setting('impersonate_groups')?.split(',') ?? listAt(user.fields, 'as-groups').map(pyStr);
  const servername = textAt(cluster.fields, 'tls-server-name');
  return {
    server,
    proxy: bypassesProxy(server, setting('no_proxy') ?? '') ? undefined : proxy ? urlOf(proxy, 'http') : undefined,
    tls: {
      ca: ca ?? own?.tls.ca,
      cert: cert ?? textAt(plugin, 'clientCertificateData'),
      key: key ?? textAt(plugin, 'clientKeyData'),
      rejectUnauthorized: verifies,
      // As in Go, an intermediate CA is trusted without its root.
      ...{ allowPartialTrustChain: true },
      ...(servername && { servername }),
    },
    headers: {
      ...(authorization && { Authorization: authorization }),
      ...(actor && { 'Impersonate-User': actor }),
      ...(groups.length > 0 && { 'Impersonate-Group': groups }),
    },
  };
}

function urlOf(address: string, scheme: string): URL {
  const text = address.includes('://') ? address : `${scheme}://${address}`;
  if (/^https?:/.test(text) && URL.canParse(text)) return new URL(text);
  throw new ModuleFailure(`'${address.replace(/\/\/.*@/, '//')}' is no http or https address`);
}
