import { join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { folderEntries, isFile } from '../../core/local-paths.js';
import { locatedItems } from '../../playbook/fields.js';
import { readData, readFields } from '../data-files.js';
import { allFetched, blaming, type InstallOptions, type Session } from '../session.js';
import { Staging, type Staged } from '../staging.js';
import { fetchRole } from './fetch.js';
import { installedRole, metaFile } from './installed.js';
import { roleRequest, type RoleRequest } from './request.js';

interface StagedRole extends Staged {
  readonly label: string;
  readonly dependencies: readonly RoleRequest[];
}

function labelOf(name: string, version: string | undefined): string {
  return version === undefined ? name : `${name} (${version})`;
}

/** Installs roles with those that they depend on. Nothing goes into place until all are fetched. */
export async function installRoles(
  requests: readonly RoleRequest[],
  parent: string,
  session: Session,
  options: InstallOptions,
): Promise<void> {
  const { emit } = session;
  const seen = new Map<string, RoleRequest>();
  const isNew = (request: RoleRequest): boolean => {
    const { name, version, position } = request;
    const first = seen.get(name);
    if (!first) seen.set(name, request);
    else if (version !== undefined && version !== first.version) {
      const message = `${labelOf(name, version)} is passed over, as ${labelOf(name, first.version)} was asked for first`;
      emit({ type: 'warning', message, position });
    }
    return !first;
  };

  await Staging.within(parent, async (staging) => {
    const stage = async (request: RoleRequest, isForced: boolean): Promise<StagedRole[]> => {
      if (!isToBeInstalled(request, parent, isForced, session)) return [];
      const { folder, version } = await fetchRole(request, staging, session);
      const dependencies = options.withoutDeps ? [] : dependenciesOf(folder, request);
      return [{ folder, destination: join(parent, request.name), label: labelOf(request.name, version), dependencies }];
    };
    const staged: StagedRole[] = [];
    let isForced = Boolean(options.force || options.forceWithDeps);
    for (let wanted = requests; wanted.length > 0; isForced = Boolean(options.forceWithDeps)) {
      const work = wanted.filter(isNew).map((request) => blaming(request.position, () => stage(request, isForced)));
      const fetched = (await allFetched(work, session, options)).flat();
      staged.push(...fetched);
      wanted = fetched.flatMap(({ dependencies }) => dependencies);
    }
    // A role that is in place counts as done, so its dependencies go first.
    staging.place(staged.toReversed());
    for (const { label } of staged) emit({ type: 'changed', message: `- ${label} was installed successfully` });
  });
}

function isToBeInstalled(request: RoleRequest, parent: string, isForced: boolean, { emit }: Session): boolean {
  const { name, version, position } = request;
  if (name.split('/').some((part) => /^\.*$/.test(part))) {
    throw new InputError(`'${name}' cannot be the name of a role's folder`, { fix: 'Give the role a plain name.' });
  }
  const [folder, installed] = [join(parent, name), installedRole(parent, name)];
  if (!installed && (isFile(folder) || folderEntries(folder).length > 0)) {
    throw new InputError(`${folder} exists and has no meta/main.yml, so it is not replaced`, { fix: 'Move it away.' });
  }
  if (!installed || isForced) return true;
  const present = `- ${labelOf(name, installed.version)} is already installed`;
  if (version === undefined || version === installed.version) {
    emit({ type: 'notice', message: `${present}, skipping.` });
  } else {
    emit({ type: 'warning', message: `${present} - use --force to change version to ${version}`, position });
  }
  return false;
}

/** A dependency with a bare name is one of the project's own roles, and one with three parts is in a collection. */
function dependenciesOf(folder: string, { name, position }: RoleRequest): RoleRequest[] {
  const file = metaFile(folder, 'requirements');
  try {
    const meta = readFields(metaFile(folder)!, "a role's metadata");
    const required = file === undefined ? [] : locatedItems(readData(file), { file }, 'roles');
    return [...meta.items('dependencies', 'roles'), ...required]
      .map((entry) => ({ ...roleRequest(entry), position }))
      .filter(({ source, isGit }) => isGit || /:\/\/|\.(tar\.gz|tgz|tar)$|^[\w-]+\.[\w-]+$/.test(source));
  } catch (error) {
    if (!(error instanceof InputError) || !error.position) throw error;
    const place = { ...error.position, file: error.position.file.replace(folder, () => name) };
    throw new InputError(error.message, { position: place, fix: error.fix });
  }
}
