import { parse, stringify } from 'smol-toml';
import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import type { Json } from '../../../values/plain.js';
import { parseAssignments } from '../../hosts/read.js';
import type { HostFile } from '../../hosts/write.js';
import type { PlannedCluster, PlannedHost } from '../../spec/addresses/plan.js';
import { KUBESPRAY_FILES, type Adoption, type FileFormat } from '../../spec/adoption.js';
import { withField } from '../../spec/declare.js';
import { fieldAt, type Intent } from '../../spec/edits.js';
import type { JsonObject } from '../../spec/kinds.js';
import type { RegistryMirrors } from '../../spec/registry-mirrors.js';
import { meansTheSame } from '../../spec/meaning.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import { proxyEnvironment } from '../../spec/addresses/http-proxy.js';
import type { HostSpec } from '../../spec/spec.js';
import { additionalRuntimes, criFields, runcOptions } from './runtimes.js';

type Field = readonly [path: readonly string[], value: Json];

/** Where each format of config.toml keeps a setting. */
function places({ version }: JsonObject): Record<'runtime' | 'images' | 'sandbox' | 'snapshotter', string[]> {
  const cri = ['plugins', 'io.containerd.grpc.v1.cri'];
  if (Number(version) < 3)
    return {
      runtime: cri,
      images: cri,
      sandbox: [...cri, 'sandbox_image'],
      snapshotter: [...cri, 'containerd', 'snapshotter'],
    };
  const images = ['plugins', 'io.containerd.cri.v1.images'];
  const runtime = ['plugins', 'io.containerd.cri.v1.runtime'];
  return { runtime, images, sandbox: [...images, 'pinned_images', 'sandbox'], snapshotter: [...images, 'snapshotter'] };
}

function parseToml(text: string): JsonObject | undefined {
  try {
    // Through JSON, as the parser's tables have no prototype.
    return JSON.parse(JSON.stringify(parse(text))) as JsonObject;
  } catch {
    return undefined;
  }
}

/** Otherwise the mirrors are in config.toml itself, as an older kubespray has them. */
function readsMirrorFolder(running: JsonObject): boolean {
  return (
    Number(running.version) >= 3 || Boolean(fieldAt(running, [...places(running).images, 'registry', 'config_path']))
  );
}

export function hasMirrorFiles({ own }: Adoption): boolean {
  return readsMirrorFolder(parseToml(own.containerd) ?? {});
}

export function containerdValues(configuration: string): Record<string, string | undefined> {
  const fields = parseToml(configuration) ?? {};
  const sandbox = fieldAt(fields, places(fields).sandbox) as string | undefined;
  const [, repository, tag] = /^(.+):([^/]+)$/.exec(sandbox ?? '') ?? [];
  return {
    containerd_storage_dir: fields.root as string | undefined,
    containerd_snapshotter: fieldAt(fields, places(fields).snapshotter) as string | undefined,
    pod_infra_image_repo: repository,
    pod_infra_image_tag: tag,
  };
}

function statedFields(
  cluster: PlannedCluster,
  { settings }: PlannedHost,
  { own, stated }: Adoption,
  running: JsonObject,
): Field[] {
  const { runtime, images, sandbox } = places(running);
  const { pod_infra_image_repo: repository, pod_infra_image_tag: tag } = cluster.settings;
  const ifStated = (variables: readonly string[], ...field: Field): Field[] =>
    variables.some((name) => stated.has(name)) ? [field] : [];
  const restrictsScores = settings.containerd_restrict_oom_score_adj;
  return [
    ...ifStated(['pod_infra_image_repo', 'pod_infra_image_tag'], sandbox, `${repository}:${tag}`),
    ...ifStated(['containerd_restrict_oom_score_adj'], [...runtime, 'restrict_oom_score_adj'], restrictsScores),
    ...Object.entries(criFields(settings)).map(([name, value]): Field => [
      [...(name.startsWith('image_') ? images : runtime), name],
      value,
    ]),
    ...ifStated(
      ['containerd_default_runtime'],
      [...runtime, 'containerd', 'default_runtime_name'],
      settings.containerd_default_runtime,
    ),
    // Kubespray's releases differ in which empty options they write.
    ...Object.entries(runcOptions(settings)).flatMap(([option, value]): Field[] =>
      value === '' ? [] : [[[...runtime, 'containerd', 'runtimes', 'runc', 'options', option], value]],
    ),
    ...additionalRuntimes(settings, own.containerSpec !== '').flatMap(({ name, fields, options }) => {
      const table = [...runtime, 'containerd', 'runtimes', name];
      return [
        ...Object.entries(fields).map(([field, value]): Field => [[...table, field], value]),
        ...Object.entries(options).map(([option, value]): Field => [[...table, 'options', option], value]),
      ];
    }),
    ...(readsMirrorFolder(running) ? [] : settings.containerd_registries_mirrors).map(({ prefix, mirrors }): Field => [
      [...images, 'registry', 'mirrors', prefix, 'endpoint'],
      mirrors.map(({ host }) => host),
    ]),
    ...settings.containerd_registry_auth.map(({ registry, ...login }): Field => [
      [...images, 'registry', 'configs', registry, 'auth'],
      login as JsonObject,
    ]),
  ];
}

function configuration(cluster: PlannedCluster, host: PlannedHost, adoption: Adoption, fields: JsonObject): JsonObject {
  const differing = statedFields(cluster, host, adoption, fields).filter(
    // A switch that is missing is off.
    ([path, value]) => !meansTheSame(fieldAt(fields, path) ?? (value === false ? false : undefined), value),
  );
  return differing.reduce((edited, [path, value]) => withField(edited, path, value), fields);
}

function unit({ settings }: PlannedHost, { own, stated }: Adoption, fields: JsonObject): JsonObject {
  const isStated = stated.has('containerd_limit_open_file_num') && own.containerdUnit !== '';
  return isStated ? { LimitNOFILE: String(settings.containerd_limit_open_file_num) } : fields;
}

function containerSpec({ settings }: PlannedHost, fields: JsonObject): JsonObject {
  const limit = settings.containerd_base_runtime_spec_rlimit_nofile;
  if (limit === undefined || !fields.process) return fields;
  return withField(fields, ['process', 'rlimits'], [{ type: 'RLIMIT_NOFILE', hard: limit, soft: limit }]);
}

function proxy(cluster: PlannedCluster, host: PlannedHost, { stated }: Adoption, fields: JsonObject): JsonObject {
  const { text = '' } = fields as { text?: string };
  const wanted = Object.entries(proxyEnvironment(cluster, host)).filter(([name]) => name === name.toUpperCase());
  // Each tool computes its own list of exceptions.
  const compared = wanted.filter(([name]) => name !== 'NO_PROXY' || stated.has('no_proxy'));
  const word = ([name, value]: [string, string]): string => JSON.stringify(`${name}=${value.replaceAll('%', '%%')}`);
  const isThere = (entry: [string, string]): boolean =>
    [word(entry), `"${entry.join('=')}"`].some((each) => text.includes(each));
  const additions =
    wanted.length > 0 && !stated.has('no_proxy') ? (host.settings.additional_no_proxy?.split(',') ?? []) : [];
  return compared.every(isThere) && additions.every((name) => text.includes(name.trim()))
    ? fields
    : { text: `${NO_PROXY_FILE}\nEnvironment=${wanted.map(word).join(' ')}` };
}

const NO_PROXY_FILE = '[Service]';
const MODES = { containerd: '0640', containerdUnit: '0644', containerSpec: '0644', containerdProxy: '0600' };

type ContainerdFile = keyof typeof MODES;

export const CONTAINERD_FORMATS: Readonly<Record<ContainerdFile, FileFormat>> = {
  containerd: { parse: (text) => parseToml(text) ?? {}, print: (fields) => `${stringify(fields)}\n` },
  containerdUnit: {
    parse: (text) => ({ LimitNOFILE: parseAssignments(text).get('LimitNOFILE') ?? null }),
    print: ({ LimitNOFILE: limit }, text) =>
      text
        .replace(/^LimitNOFILE=.*\n?/gm, '')
        .replace(/^\[Service\]$/m, limit ? `$&\nLimitNOFILE=${limit as string}` : '$&'),
  },
  containerSpec: {
    parse: (text) => yamlObject<JsonObject>(text) as JsonObject,
    print: (fields) => `${JSON.stringify(fields, null, 2)}\n`,
  },
  containerdProxy: {
    parse: (text): JsonObject => (['', NO_PROXY_FILE].includes(text.trim()) ? {} : { text: text.trim() }),
    print: ({ text = NO_PROXY_FILE }) => `${text as string}\n`,
  },
};

export function containerdIntents(
  cluster: PlannedCluster,
  host: PlannedHost,
  adoption: Adoption,
): Record<ContainerdFile, Intent> {
  const intent = (name: ContainerdFile, edit: (fields: JsonObject) => JsonObject): Intent => {
    // A host takes none of these from its peers.
    const before = CONTAINERD_FORMATS[name].parse(adoption.own[name] && adoption.model[name]);
    return { before, after: adoption.own.containerd ? edit(before) : before };
  };
  return {
    containerd: intent('containerd', (fields) => configuration(cluster, host, adoption, fields)),
    containerdUnit: intent('containerdUnit', (fields) => unit(host, adoption, fields)),
    containerSpec: intent('containerSpec', (fields) => containerSpec(host, fields)),
    containerdProxy: intent('containerdProxy', (fields) => proxy(cluster, host, adoption, fields)),
  };
}

/** Those of the other tool's files that have to change. */
export function adoptedContainerdFiles(cluster: PlannedCluster, host: PlannedHost, adoption: Adoption): HostFile[] {
  if (!parseToml(adoption.own.containerd)) {
    const message = `${KUBESPRAY_FILES.containerd} on ${host.name} is not valid TOML`;
    const fix = 'Mend it: containerd would not start with it either.';
    throw new FindingsError([finding({ code: 'cluster-not-ours', hosts: [host.name], message, fix })]);
  }
  const intents = containerdIntents(cluster, host, adoption);
  return (Object.keys(MODES) as ContainerdFile[]).flatMap((name) => {
    const [format, text, { after }] = [CONTAINERD_FORMATS[name], adoption.own[name], intents[name]];
    if (meansTheSame(format.parse(text), after)) return [];
    return { path: KUBESPRAY_FILES[name], content: format.print(after, text), mode: MODES[name] };
  });
}

/** A registry's hosts.toml, if the one that is there means something else. */
export function adoptedMirrorFile({ server, mirrors }: RegistryMirrors, installed: string = ''): string | undefined {
  const running = parseToml(installed) ?? {};
  const hosts = mirrors.map(({ host, capabilities, skipVerify, more, header }): [string, JsonObject] => [
    host,
    { capabilities: [...capabilities], skip_verify: skipVerify, ...more, header },
  ]);
  // A single value may stand for a list of one.
  const plainly = (value: Json): Json => {
    if (Array.isArray(value)) return value.length === 1 ? plainly(value[0]!) : value.map(plainly);
    if (typeof value !== 'object' || value === null) return value;
    const set = Object.entries(value).filter(([, field]) => field !== false);
    return Object.fromEntries(set.map(([name, field]) => [name, plainly(field)]));
  };
  const wanted = { server: server ?? running.server ?? null, host: Object.fromEntries(hosts) };
  const hasOrder = meansTheSame(Object.keys(running.host ?? {}), Object.keys(wanted.host));
  return installed !== '' && hasOrder && meansTheSame(plainly(running), plainly(wanted))
    ? undefined
    : `${stringify(wanted)}\n`;
}

/** What containerd's unit has beyond tsprov's own. */
export function adoptedService({ adoption }: HostSpec): { hasOtherStarter: boolean; files: string[] } {
  return { hasOtherStarter: Boolean(adoption), files: adoption ? [KUBESPRAY_FILES.containerdProxy] : [] };
}
