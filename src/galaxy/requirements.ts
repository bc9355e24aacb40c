import { InputError } from '../core/errors.js';
import { Fields, locatedItems, type Located } from '../playbook/fields.js';
import { isDict } from '../values/value.js';
import { collectionRequest, type CollectionRequest } from './collections/request.js';
import { readData } from './data-files.js';
import { roleRequest, type RoleRequest } from './roles/request.js';

export interface Requirements {
  readonly roles: readonly RoleRequest[];
  readonly collections: readonly CollectionRequest[];
}

/** A `requirements.yml`: a mapping of `roles` and `collections`, or a list of roles. */
export function readRequirements(file: string, includers: readonly string[] = []): Requirements {
  const [value, position] = [readData(file), { file, line: 1 }];
  const rolesOf = (entries: readonly Located[]): RoleRequest[] =>
    entries.flatMap((entry) => {
      const included = isDict(entry.value) ? entry.value.get('include') : undefined;
      if (typeof included !== 'string') return [roleRequest(entry)];
      if (!includers.includes(included)) return readRequirements(included, [...includers, included]).roles;
      throw new InputError(`${included} includes itself`, { position: entry.position, fix: 'Remove this entry.' });
    });
  if (value === null) {
    const fix = 'List what to install under "roles:" and "collections:".';
    throw new InputError(`No requirements found in ${file}`, { position, fix });
  }
  if (Array.isArray(value)) return { roles: rolesOf(locatedItems(value, position, 'roles')), collections: [] };
  const fields = new Fields({ value, position }, 'a file of requirements');
  fields.allowOnly(new Set(['roles', 'collections']));
  return {
    roles: rolesOf(fields.items('roles', 'roles')),
    collections: fields.items('collections', 'collections').map(collectionRequest),
  };
}
