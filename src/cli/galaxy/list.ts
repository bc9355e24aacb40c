import type { AnsibleConfig } from '../../core/ansible-config.js';
import type { InputError } from '../../core/errors.js';
import { isFolder } from '../../core/local-paths.js';
import { installedCollections } from '../../galaxy/collections/metadata.js';
import { installedRoles } from '../../galaxy/roles/installed.js';
import { rootIn } from '../../playbook/collections.js';
import { collectionList, roleList, type LIST_FORMATS } from '../../report/ansible/galaxy-lists.js';
import { showWarning } from '../common/show-warning.js';
import { searchPath } from './folders.js';

export interface ListFlags {
  readonly rolesPath?: string[];
  readonly collectionsPath?: string[];
  readonly format: (typeof LIST_FORMATS)[number];
}

function only<T extends { readonly name: string }>(name: string | undefined, all: readonly T[]): T[] {
  return all.filter((each) => name === undefined || each.name === name);
}

export function listRoles(name: string | undefined, flags: ListFlags, config: AnsibleConfig): void {
  const listing = searchPath(flags.rolesPath, config.rolesPath)
    .filter(isFolder)
    .map((folder) => [folder, only(name, installedRoles(folder))] as const)
    .filter(([, roles]) => name === undefined || roles.length > 0);
  if (name !== undefined && listing.length === 0) {
    showWarning({ type: 'warning', message: `- the role ${name} was not found` });
  }
  process.stdout.write(roleList(listing));
}

export function listCollections(name: string | undefined, flags: ListFlags, config: AnsibleConfig): void {
  const warn = ({ message, position }: InputError): void => showWarning({ type: 'warning', message, position });
  const listing = [...new Set(searchPath(flags.collectionsPath, config.collectionsPath).map(rootIn))]
    .map((root) => [root, only(name, installedCollections(root, warn))] as const)
    .filter(([, collections]) => collections.length > 0);
  process.stdout.write(collectionList(listing, flags.format));
}
