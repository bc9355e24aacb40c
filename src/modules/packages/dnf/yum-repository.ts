import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { fileAttributeArguments } from '../../support/file-attributes.js';
import { hasRepositories, withRepository, type RepoSettings } from './repo-file.js';

const TEXT = { type: 'str' } as const;
const FLAG = { type: 'bool' } as const;
const LIST = { type: 'str[]' } as const;
const SECRET = { type: 'str', secret: true } as const;

/** Each is written to the file under its own name. */
const settingArguments = {
  async: FLAG,
  bandwidth: TEXT,
  baseurl: LIST,
  cost: TEXT,
  countme: FLAG,
  deltarpm_metadata_percentage: TEXT,
  deltarpm_percentage: TEXT,
  enabled: FLAG,
  enablegroups: FLAG,
  exclude: { ...LIST, aliases: ['excludepkgs'] },
  failovermethod: { ...TEXT, choices: ['roundrobin', 'priority'] },
  gpgcakey: TEXT,
  gpgcheck: FLAG,
  gpgkey: LIST,
  http_caching: { ...TEXT, choices: ['all', 'packages', 'none'] },
  include: TEXT,
  includepkgs: LIST,
  ip_resolve: { ...TEXT, choices: ['4', '6', 'IPv4', 'IPv6', 'whatever'] },
  keepalive: FLAG,
  keepcache: { ...TEXT, choices: ['0', '1'] },
  metadata_expire: TEXT,
  metadata_expire_filter: { ...TEXT, choices: ['never', 'read-only:past', 'read-only:present', 'read-only:future'] },
  metalink: TEXT,
  mirrorlist: TEXT,
  mirrorlist_expire: TEXT,
  module_hotfixes: FLAG,
  password: SECRET,
  priority: TEXT,
  protect: FLAG,
  proxy: TEXT,
  proxy_password: SECRET,
  proxy_username: TEXT,
  repo_gpgcheck: FLAG,
  retries: TEXT,
  s3_enabled: FLAG,
  skip_if_unavailable: FLAG,
  ssl_check_cert_permissions: FLAG,
  sslcacert: { ...TEXT, aliases: ['ca_cert'] },
  sslclientcert: { ...TEXT, aliases: ['client_cert'] },
  sslclientkey: { ...TEXT, aliases: ['client_key'] },
  sslverify: { ...FLAG, aliases: ['validate_certs'] },
  throttle: TEXT,
  timeout: TEXT,
  ui_repoid_vars: TEXT,
  username: TEXT,
} as const;

type Settings = Arguments<typeof settingArguments>;

function repoSettings(args: Settings, description: string | undefined): RepoSettings {
  if (!(args.baseurl ?? args.metalink ?? args.mirrorlist)) {
    throw new ModuleFailure('state is present but any of the following are missing: baseurl, mirrorlist, metalink');
  }
  const settings = new Map([['name', description ?? '']]);
  for (const key of Object.keys(settingArguments) as (keyof Settings)[]) {
    const value = args[key];
    const separator = key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ';
    if (typeof value === 'boolean') settings.set(key, value ? '1' : '0');
    else if (value !== undefined) settings.set(key, [value].flat().join(separator).trim());
  }
  return settings;
}

export const yumRepositoryModule = defineModule({
  name: 'ansible.builtin.yum_repository',
  summary: 'Keeps a repository in a .repo file of dnf or yum.',
  arguments: {
    name: { type: 'str', required: true },
    description: TEXT,
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    file: TEXT,
    reposdir: { type: 'path', default: '/etc/yum.repos.d' },
    ...settingArguments,
    ...fileAttributeArguments,
  },
  requiredIf: [['state', 'present', ['description']]],
  async inspect(args, { host }) {
    const { name, state } = args;
    if (/[\s[\]]/.test(name)) throw new ModuleFailure(`'${name}' is no repository ID: put such text in description`);
    const settings = state === 'present' ? repoSettings(args, args.description) : undefined;
    const file = await readTextState(host, `${args.reposdir}/${args.file ?? name}.repo`, args);
    if (file.missingFolders.length > 0) throw new ModuleFailure(`Repo directory '${args.reposdir}' does not exist.`);
    const text = withRepository(file.text ?? '', name, settings);
    const result = { repo: name, state };
    if (!hasRepositories(text))
      return { result, ...byRunning(text === (file.text ?? '') ? undefined : sh`rm -f -- ${file.path}`) };
    const { diffs = [], ...change } = convergeText(file, text, args);
    return { result, ...change, diffs: /^(proxy_)?password\s*=/m.test(file.text + text) ? [] : diffs };
  },
});
