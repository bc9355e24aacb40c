import type { ReadContext } from '../../../engine/module.js';
import { probe } from '../../support/system-tools.js';
import { lookUp } from '../../system/accounts/database.js';
import type { FileRequest } from './request.js';

function isListed(entries: string, nameOrId: string): boolean {
  return entries.split('\n').some((line) => {
    const [name, , id] = line.split(':');
    return name === nameOrId || id === nameOrId;
  });
}

/** In check mode no `chown` runs to fail, and an earlier task may be the one that makes the account. */
export async function warnOfUnknownOwners(
  { owner, group, state }: FileRequest,
  { host, emit, checkMode }: ReadContext,
): Promise<void> {
  if (!checkMode || state === 'absent' || (!owner && !group)) return;
  const answers = await probe(host, {
    user: owner ? lookUp('passwd', owner) : undefined,
    group: group ? lookUp('group', group) : undefined,
  });
  for (const [kind, id, name] of [
    ['user', 'uid', owner],
    ['group', 'gid', group],
  ] as const) {
    if (!name || isListed(answers[kind].stdout, name)) continue;
    const subject = /^\d+$/.test(name) ? `with ${id} ${name}` : name;
    emit({ type: 'warning', message: `failed to look up ${kind} ${subject}: the host does not have it yet` });
  }
}
