import { basename, dirname, join, resolve } from 'node:path';
import { expandHome, folderEntries, isFolder } from '../core/local-paths.js';
import { collectionRoots, installAdvice, splitFullName } from './collections.js';
import { collectionsOf } from './context.js';
import { didYouMean } from './fields.js';
import { missingFile, type LoaderServices } from './loader.js';
import type { RoleRequest } from './role-request.js';
import type { Role, TaskContext } from './tree.js';

export type RoleLocation = Pick<Role, 'name' | 'fullName' | 'path' | 'collection'>;

export function findRole(
  services: LoaderServices,
  { name, position }: RoleRequest,
  context: TaskContext,
): RoleLocation {
  for (const fullName of [name, ...collectionsOf(context).map((collection) => `${collection}.${name}`)]) {
    const path = findInCollection(services, context.play.directory, fullName, 'roles', isFolder);
    const parts = fullName.split('.');
    if (path !== undefined) return { name: parts.at(-1)!, fullName, path, collection: parts.slice(0, 2).join('.') };
  }
  const { directory } = context.play;
  const folders = [
    ...services.firstRolesPath,
    join(directory, 'roles'),
    ...services.rolesPath,
    ...(context.role ? [dirname(context.role.path)] : []),
    directory,
  ];
  const path = folders.map((folder) => resolve(folder, name)).find(isFolder);
  if (path !== undefined) return { name, fullName: name, path, collection: undefined };
  const ownPath = resolve(expandHome(name));
  if (isFolder(ownPath))
    return { name: basename(name), fullName: basename(name), path: ownPath, collection: undefined };

  const present = folders.flatMap(folderEntries).filter(isFolder);
  const fix = didYouMean(
    name,
    present.map((folder) => basename(folder)),
  );
  const message = `the role '${name}' was not found in ${folders.join(':')}`;
  throw missingFile(message, position, fix ?? adviceFor(name));
}

function adviceFor(name: string): string {
  const [collection] = splitFullName(name) ?? [];
  if (collection !== undefined) return installAdvice(collection);
  const onGalaxy = /^[\w-]+\.[\w-]+$/.test(name);
  return onGalaxy
    ? `Install it: tsprov galaxy role install ${name}`
    : 'Install the role, or add its folder to roles_path.';
}

/** Where `namespace.collection.name` is among an installed collection's `roles` or `playbooks`. */
export function findInCollection(
  { collectionsPath }: LoaderServices,
  playbookFolder: string,
  fullName: string,
  kind: 'roles' | 'playbooks',
  exists: (path: string) => boolean,
): string | undefined {
  if (!/^\w+(\.\w+){2,}$/.test(fullName)) return undefined;
  const [namespace, collection, ...rest] = fullName.split('.');
  return collectionRoots(playbookFolder, collectionsPath)
    .map((root) => join(root, namespace!, collection!, kind, ...rest))
    .find(exists);
}
