import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import { pyEquals } from '../../values/compare.js';
import { parseJson } from '../../values/json.js';
import { toDict } from '../../values/plain.js';
import type { Dict, Value } from '../../values/value.js';
import { dumpYaml } from '../../values/yaml-dump.js';
import { hostPath } from '../support/host-path.js';
import { textFields } from '../support/records.js';
import { flag } from '../support/system-tools.js';
import { clusterArguments } from './api/kubeconfig.js';
import { dictAt, textAt } from './fields.js';
import { helmOn, helmSucceeded, VALUES_FILE, type Helm } from './helm-program.js';

const helmArguments = {
  release_name: { type: 'str', required: true, aliases: ['name'] },
  release_namespace: { type: 'str', required: true, aliases: ['namespace'] },
  release_state: { type: 'str', default: 'present', choices: ['present', 'absent'], aliases: ['state'] },
  chart_ref: { type: 'path' },
  chart_repo_url: { type: 'str' },
  chart_version: { type: 'str' },
  release_values: { type: 'dict', aliases: ['values'] },
  values_files: { type: 'str[]', default: [] },
  set_values: { type: 'list' },
  reuse_values: { type: 'bool' },
  reset_values: { type: 'bool', default: true },
  reset_then_reuse_values: { type: 'bool', default: false },
  update_repo_cache: { type: 'bool', default: false },
  dependency_update: { type: 'bool', default: false, aliases: ['dep_up'] },
  create_namespace: { type: 'bool', default: false },
  wait: { type: 'bool', default: false },
  wait_timeout: { type: 'str' },
  timeout: { type: 'str' },
  atomic: { type: 'bool', default: false },
  force: { type: 'bool', default: false },
  replace: { type: 'bool', default: false },
  purge: { type: 'bool', default: true },
  disable_hook: { type: 'bool', default: false },
  skip_crds: { type: 'bool', default: false },
  history_max: { type: 'int' },
  post_renderer: { type: 'str' },
  insecure_skip_tls_verify: { type: 'bool', default: false, aliases: ['skip_tls_certs_check'] },
  binary_path: { type: 'path' },
  ...clusterArguments,
  kubeconfig: { type: 'raw', aliases: ['kubeconfig_path'] },
  context: { type: 'str', aliases: ['kube_context'] },
} as const;

type HelmArguments = Arguments<typeof helmArguments>;

const SET_FLAGS = new Map([
  ['raw', '--set'],
  ...['string', 'json', 'file'].map((type) => [type, `--set-${type}`] as const),
]);
const EVERY_STATE = ['--deployed', '--failed', '--pending', '--uninstalled', '--uninstalling'];

/** What `helm list` says of the release, with its values. */
async function readRelease(helm: Helm, name: string): Promise<Dict | undefined> {
  const [listed, values] = await Promise.all([
    helm.read(sh`list --output json ${EVERY_STATE} --filter ${`^${name.replaceAll('.', '\\.')}$`}`),
    helm.read(sh`get values --output json ${name}`),
  ]);
  const [release] = parseJson(helmSucceeded(listed).stdout) as Dict[];
  return release?.set('values', parseJson(helmSucceeded(values).stdout) ?? new Map());
}

function setFlags(item: Value): string[] {
  const { value, value_type: type = 'raw' } = textFields('set_values', item, ['value'], ['value_type']);
  const name = SET_FLAGS.get(type);
  if (!name)
    throw new ModuleFailure(`value of value_type must be one of: ${[...SET_FLAGS.keys()].join(', ')}, got: ${type}`);
  return [name, value];
}

function waitFlags({ wait, timeout, wait_timeout }: HelmArguments): string[] {
  return [...flag('--wait', wait), ...flag('--timeout', timeout ?? (wait ? wait_timeout : undefined))];
}

/** The words that decide what is installed. */
function deployment(args: HelmArguments, isInstall: boolean): Command {
  const reuses = Boolean(args.reuse_values) && !args.reset_values;
  const upgrade = [
    ...['upgrade', '--install'],
    ...flag('--reset-values', args.reset_values && !args.reset_then_reuse_values),
    ...flag('--reuse-values', reuses),
    ...flag('--reset-then-reuse-values', args.reset_then_reuse_values),
    ...flag('--history-max', args.history_max),
    ...flag('--force', args.force),
  ];
  const options = [
    ...flag('--version', args.chart_version || undefined),
    ...flag('--repo', args.chart_repo_url || undefined),
    ...flag('--insecure-skip-tls-verify', args.insecure_skip_tls_verify),
    ...flag('--create-namespace', args.create_namespace),
    ...flag('--no-hooks', args.disable_hook),
    ...flag('--skip-crds', args.skip_crds),
    ...flag('--post-renderer', args.post_renderer),
    ...(args.set_values ?? []).flatMap(setFlags),
  ];
  const files = [...args.values_files.map(hostPath), VALUES_FILE].map((file) => sh`--values ${file}`);
  return sh`${isInstall ? ['install', '--replace'] : upgrade} ${args.release_name} ${hostPath(args.chart_ref!)} ${options} ${files}`;
}

interface Summary {
  readonly chart: string | undefined;
  readonly app_version: string;
  readonly values: Dict;
}

/** Helm itself resolves the version and merges the values, in a dry run. */
async function foretell(helm: Helm, words: Command): Promise<Summary> {
  const { stdout } = helmSucceeded(await helm.read(sh`${words} --dry-run=server --output json`));
  // Helm may tell of a download first.
  const release = parseJson(stdout.slice(stdout.search(/^\{/m)));
  const chart = (field: string): string => textAt(release, 'chart', 'metadata', field) ?? '';
  return {
    chart: `${chart('name')}-${chart('version')}`,
    app_version: chart('appVersion'),
    values: dictAt(release, 'config'),
  };
}

function summaryOf(release: Dict): Summary {
  return {
    chart: textAt(release, 'chart'),
    app_version: textAt(release, 'app_version') ?? '',
    values: dictAt(release, 'values'),
  };
}

function inspectRemoval(helm: Helm, args: HelmArguments, release: Dict | undefined): Inspection {
  const result = { stdout: '', stderr: '', command: '', status: release ?? null };
  if (!release || (!args.purge && textAt(release, 'status') === 'uninstalled')) return { result };
  const words = sh`uninstall ${flag('--keep-history', !args.purge)} ${flag('--no-hooks', args.disable_hook)} ${waitFlags(args)} ${args.release_name}`;
  return {
    result: { ...result, command: helm.commandLine(words) },
    async apply(host) {
      const { stdout, stderr } = await helm.run(host, words);
      return { stdout, stderr, status: null };
    },
  };
}

export const helmModule = defineModule({
  name: 'kubernetes.core.helm',
  summary: "Installs, upgrades or removes a release with the host's Helm.",
  groups: ['kubernetes.core.helm'],
  arguments: helmArguments,
  requiredIf: [['release_state', 'present', ['chart_ref']]],
  async inspect(args, context) {
    const { release_name: name, chart_ref: chart = '' } = args;
    if (!/^[a-z\d][a-z\d.-]*$/.test(name))
      throw new ModuleFailure(`'${name}' cannot name a release: use lower-case letters, digits, '-' and '.'`);
    if (chart.startsWith('-')) throw new ModuleFailure(`'${chart}' cannot name a chart`);
    const helm = await helmOn(context, args, args.release_values ?? new Map());
    const release = await readRelease(helm, name);
    if (args.release_state === 'absent') return inspectRemoval(helm, args, release);

    const status = textAt(release, 'status');
    const words = deployment(args, args.replace && (status === undefined || status === 'uninstalled'));
    const whole = sh`${words} ${waitFlags(args)} ${flag('--atomic', args.atomic)}`;
    const mayBeCurrent = status === 'deployed' && !args.force;
    const isCurrent = (wanted: Summary): boolean =>
      mayBeCurrent && pyEquals(toDict({ ...wanted }), toDict({ ...summaryOf(release!) }));
    const isLocalChart = !args.chart_repo_url && !chart.includes('://');
    const preparations = [
      ...(args.update_repo_cache ? [sh`repo update`] : []),
      ...(args.dependency_update && isLocalChart ? [sh`dependency update ${hostPath(chart)}`] : []),
    ];
    const result = { stdout: '', stderr: '', command: helm.commandLine(whole), status: release ?? null };
    // Before a first installation, a dry run would only cost time. In check mode its repository may not be there yet.
    const early =
      release && (mayBeCurrent || context.diffMode) && (preparations.length === 0 || context.checkMode)
        ? await foretell(helm, words)
        : undefined;
    if (early && isCurrent(early)) return { result };
    return {
      result,
      diffs: early && [{ before: dumpYaml(toDict({ ...summaryOf(release!) })), after: dumpYaml(toDict({ ...early })) }],
      async apply(host) {
        for (const preparation of preparations) await helm.run(host, preparation);
        if (!early && mayBeCurrent && isCurrent(await foretell(helm, words))) return { changed: false };
        const { stdout, stderr } = await helm.run(host, whole);
        return { stdout, stderr, status: await readRelease(helm, name) };
      },
    };
  },
});
