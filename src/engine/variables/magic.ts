import { createHash } from 'node:crypto';
import { allDependencies } from '../../playbook/tree.js';
import { toDict } from '../../values/plain.js';
import type { Value } from '../../values/value.js';
import { ansibleVersion } from '../ansible-version.js';
import { searchPath } from './files.js';
import type { Viewpoint } from './viewpoint.js';

type Magic = (viewpoint: Viewpoint) => Value | undefined;

const ANSIBLE_FORKS = 5;
export const CONTROLLER_PYTHON = '/usr/bin/python3';

const playRoles = ({ play }: Viewpoint): string[] | undefined =>
  play?.contents.publicRoles.map(({ fullName }) => fullName);
const dependentRoles = ({ play }: Viewpoint): string[] | undefined =>
  play && [...new Set(play.contents.publicRoles.flatMap(allDependencies).map(({ fullName }) => fullName))];

/** The roles that include this one, nearest first. Depending on a role does not count. */
function parentRoles({ context }: Viewpoint, field: 'fullName' | 'path'): string[] | undefined {
  const chain = context?.role ? [...context.role.parents, context.role] : [];
  const including = chain.slice(0, -1).filter((role, index) => !role.dependencies.includes(chain[index + 1]!));
  return including.length > 0 ? including.reverse().map((role) => role[field]) : undefined;
}

function uuidOf(text: string): string {
  return createHash('sha256')
    .update(text)
    .digest('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/** The variables that the engine supplies and nothing overrides. Each is computed only when it is named. */
export const MAGIC_VARIABLES: ReadonlyMap<string, Magic> = new Map(
  Object.entries<Magic>({
    inventory_hostname: ({ host, delegatedFrom }) => delegatedFrom ?? host,
    inventory_hostname_short: ({ host }) => (host && /^[\d.]+$|:/.test(host) ? host : host?.split('.')[0]),
    group_names: ({ run, host }) => (host === undefined ? undefined : (run.inventory.groupsOf(host) as string[])),
    groups: ({ run }) => run.groups(),
    ansible_facts: ({ store, host }) =>
      host === undefined ? undefined : (store.of(host).set.get('ansible_facts') ?? store.ansibleFacts(host)),
    omit: ({ run }) => run.omit,
    playbook_dir: ({ playbookDir }) => playbookDir ?? process.cwd(),
    ansible_version: () => toDict({ string: ansibleVersion().full, ...ansibleVersion() }),
    ansible_playbook_python: () => CONTROLLER_PYTHON,
    ansible_config_file: ({ run }) => run.config.configFile ?? null,
    ansible_inventory_sources: ({ run }) => run.inventory.sources,
    ansible_verbosity: ({ run }) => BigInt(run.config.verbosity),
    ansible_forks: ({ run, options }) => BigInt(options.forks ?? run.config.forks ?? ANSIBLE_FORKS),
    ansible_check_mode: ({ options }) => options.checkMode ?? false,
    ansible_diff_mode: ({ options }) => options.diffMode ?? false,
    ansible_limit: ({ options }) => options.limit,
    ansible_run_tags: ({ options }) => (options.tags?.length ? [...options.tags] : ['all']),
    ansible_skip_tags: ({ options }) => [...(options.skipTags ?? [])],
    ansible_search_path: (viewpoint) => viewpoint.context && searchPath(viewpoint),
    role_name: ({ context }) => context?.role?.name,
    role_path: ({ context }) => context?.role?.path,
    role_uuid: ({ context }) => context?.role && uuidOf(context.role.identity),
    ansible_role_name: ({ context }) => context?.role?.fullName,
    ansible_collection_name: ({ context }) => context?.role && (context.role.collection ?? null),
    ansible_parent_role_names: (viewpoint) => parentRoles(viewpoint, 'fullName'),
    ansible_parent_role_paths: (viewpoint) => parentRoles(viewpoint, 'path'),
    role_names: playRoles,
    ansible_play_role_names: playRoles,
    ansible_dependent_role_names: dependentRoles,
    ansible_role_names: (viewpoint) =>
      viewpoint.play && [...new Set([...dependentRoles(viewpoint)!, ...playRoles(viewpoint)!])],
  }),
);
