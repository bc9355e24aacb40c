import { dirname } from 'node:path';
import { InputError } from '../../core/errors.js';
import { findInSearchPath } from '../../playbook/locate.js';
import type { ControllerFiles } from '../../template/templar.js';
import { readMaybeVaulted } from '../../values/data-file.js';
import { toValue } from '../../values/plain.js';
import type { Value } from '../../values/value.js';
import type { Viewpoint } from './viewpoint.js';

/** Nearest first: the role, the roles that brought it in, the task's own folder, the play's. */
export function searchPath({ context, playbookDir }: Viewpoint): string[] {
  const roles = context?.role ? [context.role, ...context.role.parents.toReversed()] : [];
  const taskFolder = context?.files.slice(-1).map(dirname) ?? [];
  return [...new Set([...roles.map(({ path }) => path), ...taskFolder, playbookDir ?? process.cwd()])];
}

export class TaskFiles implements ControllerFiles {
  constructor(private readonly viewpoint: Viewpoint) {}

  get searchPath(): string[] {
    return searchPath(this.viewpoint);
  }

  find(subfolder: string, name: string): string | undefined {
    return findInSearchPath(this.searchPath, subfolder, name);
  }

  read(path: string): Buffer {
    return readMaybeVaulted(path, this.viewpoint.run.vault);
  }

  matchHosts(pattern: string): readonly string[] {
    try {
      return this.viewpoint.run.inventory.match(pattern);
    } catch (error) {
      // `host_pattern_mismatch = error` is meant for plays: the lookup gives no hosts.
      if (error instanceof InputError) return [];
      throw error;
    }
  }

  /** Ansible's DEFAULT_ROLES_PATH is `rolesPath` here, and so on. */
  setting(name: string): Value | undefined {
    const key = name
      .replace(/^DEFAULT_/, '')
      .replaceAll('_', '')
      .toLowerCase();
    const { config } = this.viewpoint.run;
    const entry = Object.entries({ ...config, privateRoleVars: config.privateRoleVars ?? false }).find(
      ([candidate]) => candidate.toLowerCase() === key,
    );
    return entry && key !== 'warnings' ? toValue(entry[1] as string) : undefined;
  }
}
