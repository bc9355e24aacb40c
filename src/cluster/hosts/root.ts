import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { sh } from '../../transport/command.js';
import { toDict } from '../../values/plain.js';

/** Whatever the inventory says about becoming, the roles need root. */
export const AS_ROOT = toDict({
  ansible_become: true,
  ansible_become_user: 'root',
  // These win over the one above, so they are emptied.
  ansible_sudo_user: '',
  ansible_su_user: '',
});

export const PRINT_USER = sh`id -u && id -un`;

/** Throws if the output of PRINT_USER names another user than root. `cause` completes "because ...". */
export function requireRoot(hostName: string, output: string, { cause, fix }: { cause: string; fix: string }): void {
  const [id = '', name] = output.trim().split('\n');
  if (id === '0') return;
  const user = id === '' ? 'a user that "id" cannot name' : (name ?? `user ${id}`);
  const message = `the run would be ${user} on ${hostName}, and not root, because ${cause}`;
  throw new FindingsError([finding({ code: 'not-root', hosts: [hostName], message, fix })]);
}
