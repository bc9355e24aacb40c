const words = (text: string): string[] => text.trim().split(/\s+/);

/** Keywords of which the nearest value wins, with what a literal value has to be. */
export const INHERITED_KEYWORDS = {
  any_errors_fatal: 'bool',
  become: 'bool',
  become_exe: 'any',
  become_flags: 'any',
  become_method: 'any',
  become_user: 'any',
  check_mode: 'bool',
  collections: 'any',
  connection: 'any',
  delegate_facts: 'bool',
  delegate_to: 'any',
  diff: 'bool',
  ignore_errors: 'bool',
  ignore_unreachable: 'bool',
  no_log: 'bool',
  notify: 'any',
  port: 'int',
  remote_user: 'any',
  run_once: 'bool',
  throttle: 'int',
  timeout: 'int',
} as const;

export type InheritedKeyword = keyof typeof INHERITED_KEYWORDS;

const COMMON = words(`
  any_errors_fatal become become_exe become_flags become_method become_user check_mode collections connection debugger
  diff environment ignore_errors ignore_unreachable module_defaults name no_log port remote_user run_once tags throttle
  timeout vars`);

const BELOW_PLAY = [...COMMON, ...words('delegate_facts delegate_to when')];

export const PLAY_KEYWORDS = new Set([
  ...COMMON,
  ...words(`
    fact_path force_handlers gather_facts gather_subset gather_timeout handlers hosts max_fail_percentage order
    post_tasks pre_tasks roles serial strategy tasks user vars_files vars_prompt`),
]);

export const PLAYBOOK_IMPORT_KEYWORDS = new Set([...COMMON, 'when']);

export const ROLE_KEYWORDS = new Set([...BELOW_PLAY, 'role']);

export const ROLE_META_KEYWORDS = new Set([
  ...COMMON,
  ...words('allow_duplicates argument_specs dependencies galaxy_info'),
]);

export const BLOCK_KEYWORDS = new Set([...BELOW_PLAY, ...words('always block notify rescue')]);

export const TASK_KEYWORDS = new Set([
  ...BELOW_PLAY,
  ...words(`
    action args async changed_when delay failed_when local_action loop loop_control notify poll register retries until`),
]);

/** The task keywords that `include_tasks` and `include_role` take. The others go under `apply`. */
export const INCLUDE_KEYWORDS = new Set(
  words(`
    action args collections debugger ignore_errors listen loop loop_control name no_log register run_once tags timeout
    vars when`),
);

export const LOOP_CONTROL_KEYWORDS = new Set(
  words('break_when extended extended_allitems index_var label loop_var pause'),
);

export const PROMPT_KEYWORDS = new Set(words('confirm default encrypt name private prompt salt salt_size unsafe'));

export const META_ACTIONS = new Set(
  words(`
    clear_facts clear_host_errors end_batch end_host end_play end_role flush_handlers noop refresh_inventory
    reset_connection`),
);

export const STRATEGIES = new Set(words('linear free host_pinned'));

export const HOST_ORDERS = new Set(words('inventory reverse_inventory sorted reverse_sorted shuffle'));

const PYTHON_KEYWORDS = new Set(
  words(`
    False None True and as assert async await break class continue def del elif else except finally for from global if
    import in is lambda nonlocal not or pass raise return try while with yield`),
);

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !PYTHON_KEYWORDS.has(name);
}

export const VARIABLE_NAME_RULE =
  'Start it with a letter or an underscore, and use only letters, digits and underscores.';
