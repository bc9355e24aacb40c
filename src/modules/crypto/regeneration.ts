import { ModuleFailure } from '../../engine/module.js';

export const REGENERATE = ['never', 'fail', 'partial_idempotence', 'full_idempotence', 'always'] as const;

export type KeyState = 'absent' | 'unreadable' | 'different' | 'fitting';

/** Whether a new key takes the place of the one that was found. Fails where that is needed and not allowed. */
export function needsNewKey(
  found: KeyState,
  { regenerate, force }: { regenerate: (typeof REGENERATE)[number]; force: boolean },
): boolean {
  if (found === 'absent' || force || regenerate === 'always') return true;
  const advice = 'set regenerate to full_idempotence or always, or force to true';
  if (found === 'unreadable' && regenerate !== 'full_idempotence')
    throw new ModuleFailure(
      `Unable to read the key. The key is protected with another passphrase, or none, or is broken. To replace it, ${advice}.`,
    );
  if (found === 'different' && regenerate === 'fail')
    throw new ModuleFailure(`Key has wrong type, size or format. To replace it, ${advice}.`);
  return found !== 'fitting' && regenerate !== 'never';
}
