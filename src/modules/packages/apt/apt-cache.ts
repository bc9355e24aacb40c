import { setTimeout as sleep } from 'node:timers/promises';
import type { Arguments } from '../../../engine/argument-spec.js';
import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import { runWhenUnlocked } from '../package-lock.js';
import { DEFAULT_LOCK_TIMEOUT, type updateRetryArguments } from './apt-arguments.js';

/** Prints when the package lists were last refreshed, in seconds since 1970. */
export const CACHE_TIME = sh`stat -c %Y /var/lib/apt/periodic/update-success-stamp 2>/dev/null ||
  stat -c %Y /var/lib/apt/lists 2>/dev/null || echo 0`;

type UpdateOptions = Arguments<typeof updateRetryArguments> & { readonly lock_timeout?: number };

/** Refreshes the package lists, trying again with growing pauses. */
export async function updateCache(host: Host, options: UpdateOptions, context: ModuleContext): Promise<void> {
  const lockTimeout = options.lock_timeout ?? DEFAULT_LOCK_TIMEOUT;
  for (let attempt = 1; ; attempt++) {
    const { exitCode, stderr } = await runWhenUnlocked(host, sh`apt-get -q update`, lockTimeout, context);
    // A repository that cannot be reached is only a warning to apt-get.
    if (exitCode === 0 && !stderr.includes('Failed to fetch')) return;
    const reason = stderr.trim().replaceAll('\n', ', ');
    if (attempt >= options.update_cache_retries || /Permission denied|Malformed|Conflicting values/.test(stderr)) {
      throw new ModuleFailure(`Failed to update apt cache: ${reason}`);
    }
    const seconds = Math.min(2 ** (attempt - 1), options.update_cache_retry_max_delay);
    context.emit({ type: 'waiting', pending: `attempt ${attempt + 1} at apt-get update, after: ${reason}` });
    await sleep(seconds * 1000, undefined, { signal: context.signal });
  }
}
