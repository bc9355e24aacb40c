import type { AnsibleConfig } from '../../core/ansible-config.js';
import { InputError } from '../../core/errors.js';
import type { ActivityEvent } from '../../core/events.js';
import { installCollections, type CollectionOptions } from '../../galaxy/collections/install.js';
import { collectionRequestFrom } from '../../galaxy/collections/request.js';
import { openSession, type SessionOptions } from '../../galaxy/open-session.js';
import { readRequirements, type Requirements } from '../../galaxy/requirements.js';
import { installRoles } from '../../galaxy/roles/install.js';
import { roleRequestFromText } from '../../galaxy/roles/request.js';
import { rootIn } from '../../playbook/collections.js';
import { oneLine } from '../../report/style.js';
import { showWarning } from '../common/show-warning.js';
import { searchPath } from './folders.js';

export type Subject = 'role' | 'collection' | 'both';

export interface InstallFlags
  extends Omit<CollectionOptions, 'root' | 'otherRoots'>, Omit<SessionOptions, 'emit' | 'signal'> {
  /** The requirements file, whatever the command calls it. */
  readonly file?: string | undefined;
  readonly rolesPath?: string[];
  readonly collectionsPath?: string[];
  readonly apiKey?: string;
  readonly deps: boolean;
  readonly disableGpgVerify?: boolean;
}

function show(event: ActivityEvent): void {
  if (event.type === 'warning') showWarning({ ...event, message: oneLine(event.message) });
  else if (event.type === 'waiting') process.stdout.write(`Waiting for ${oneLine(event.pending)}\n`);
  else if ('message' in event) process.stdout.write(`${oneLine(event.message)}\n`);
}

function requirementsOf(subject: Subject, names: readonly string[], { file, rolesPath }: InstallFlags): Requirements {
  if (file === undefined) {
    if (subject !== 'collection') return { roles: names.map((name) => roleRequestFromText(name)), collections: [] };
    return { roles: [], collections: names.map((name) => collectionRequestFrom({ name })) };
  }
  const all = readRequirements(file);
  if (subject === 'both' && rolesPath === undefined) return all;
  const [other, key] =
    subject === 'collection' ? (['role', 'roles'] as const) : (['collection', 'collections'] as const);
  if (all[key].length > 0) {
    const message = `The ${key} of ${file} are left out. Install them with: tsprov galaxy ${other} install -r ${file}`;
    show({ type: 'warning', message });
  }
  return { ...all, [key]: [] };
}

export async function install(
  subject: Subject,
  names: readonly string[],
  flags: InstallFlags,
  config: AnsibleConfig,
): Promise<void> {
  const { roles, collections } = requirementsOf(subject, names, flags);
  if (roles.length + collections.length === 0)
    show({ type: 'notice', message: 'Skipping install, no requirements found' });
  if (collections.length > 0 && config.galaxyKeyring !== undefined && !flags.disableGpgVerify) {
    const fix = 'Pass --disable-gpg-verify, or use ansible-galaxy.';
    throw new InputError('gpg_keyring is set, and tsprov does not check signatures', { fix });
  }
  const ended = new AbortController();
  const token = flags.token ?? flags.apiKey;
  const location = { cwd: process.cwd(), env: process.env };
  const session = openSession(config, location, { ...flags, token, emit: show, signal: ended.signal });
  const options = { ...flags, withoutDeps: !flags.deps };
  try {
    if (roles.length > 0)
      await installRoles(roles, first(searchPath(flags.rolesPath, config.rolesPath)), session, options);
    if (collections.length === 0) return;
    const roots = searchPath(flags.collectionsPath, config.collectionsPath).map(rootIn);
    // What is asked for in a folder has to end up there, wherever else it is installed.
    const otherRoots = flags.collectionsPath ? [] : roots.slice(1);
    await installCollections(collections, session, { ...options, root: first(roots), otherRoots });
  } finally {
    ended.abort();
  }
}

function first([folder]: readonly string[]): string {
  if (folder !== undefined) return folder;
  throw new InputError('The configuration names no folder to install to', { fix: 'Name one with -p.' });
}
