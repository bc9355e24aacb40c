import type { Arguments } from '../../engine/argument-spec.js';
import { ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { CommandResult, Host } from '../../transport/host.js';
import { parseBoolean } from '../../values/boolean.js';
import { dumpJson } from '../../values/json.js';
import { isDict, type Dict } from '../../values/value.js';
import { dumpYaml } from '../../values/yaml-dump.js';
import { hostPath } from '../support/host-path.js';
import { scratchFolder } from '../support/scratch.js';
import { requireTool } from '../support/system-tools.js';
import { readSettings, type clusterArguments } from './api/kubeconfig.js';
import { onController } from './host-files.js';

export type HelmTarget = Arguments<typeof clusterArguments> & {
  readonly binary_path: string | undefined;
  readonly release_namespace: string;
};

/** Stands for the file that holds the task's values. */
export const VALUES_FILE = sh`"$scratch/values.yml"`;

export interface Helm {
  /** For a command that changes nothing. */
  read(words: Command): Promise<CommandResult>;
  /** Fails the task unless Helm succeeds. */
  run(host: Host, words: Command): Promise<CommandResult>;
  commandLine(words: Command): string;
}

export function helmSucceeded(output: CommandResult): CommandResult {
  const { exitCode: rc, stdout, stderr } = output;
  if (rc !== 0)
    throw new ModuleFailure(
      `Failure when executing Helm command. Exited ${rc}.\nstdout: ${stdout}\nstderr: ${stderr}`,
      { stdout, stderr },
    );
  return output;
}

/** The host's own Helm. The token, an inline kubeconfig and the values go through its input, into a private folder. */
export async function helmOn(context: ModuleContext, target: HelmTarget, values: Dict): Promise<Helm> {
  const { setting } = await readSettings(context, target);
  const named = isDict(target.kubeconfig) ? undefined : setting('kubeconfig');
  const local = named && onController(context, named);
  const localText = local && context.templar.files.read(local).toString();
  const isInVault = local && localText !== (await context.host.read(sh`cat -- ${local}`)).stdout;
  const config = isDict(target.kubeconfig)
    ? dumpJson(target.kubeconfig, { ensureAscii: false })
    : isInVault
      ? localText
      : undefined;
  const variable = (name: string, value: string | Command | undefined): Command | undefined =>
    value === undefined ? undefined : sh`export ${name}=${value}`;
  const authority = setting('ca_cert');
  const secrets = script([
    sh`umask 077; printf %s ${dumpYaml(values, { width: -1 })} >${VALUES_FILE} || exit`,
    config
      ? sh`printf %s ${config} >"$scratch/config" || exit; export KUBECONFIG="$scratch/config"`
      : variable('KUBECONFIG', named && hostPath(local ?? named)),
    variable('HELM_NAMESPACE', target.release_namespace),
    variable('HELM_KUBECONTEXT', setting('context')),
    variable('HELM_KUBEAPISERVER', setting('host')),
    variable('HELM_KUBETOKEN', setting('api_key')),
    variable('HELM_KUBECAFILE', authority && hostPath(authority)),
    variable(
      'HELM_KUBEINSECURE_SKIP_TLS_VERIFY',
      parseBoolean(setting('validate_certs')) === false ? 'true' : undefined,
    ),
  ]);
  const program = hostPath(target.binary_path ?? 'helm');
  const command = (words: Command): Command =>
    sh`${scratchFolder()}\nmask=$(umask); eval "$(cat)"; umask "$mask"; PATH=$PATH:/usr/local/bin; ${program} ${words} </dev/null`;
  const options = { stdin: secrets.text };
  const found = (output: CommandResult): CommandResult => (requireTool(target.binary_path ?? 'helm', output), output);
  return {
    read: async (words) => found(await context.host.read(command(words), options)),
    run: async (host, words) => helmSucceeded(found(await host.run(command(words), options))),
    commandLine: (words) => sh`${program} ${words}`.text,
  };
}
