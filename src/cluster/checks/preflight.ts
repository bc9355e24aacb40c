import { hostChecks } from './host/index.js';
import type { LiveCheck } from './live.js';
import { networkChecks } from './network/index.js';

/** What must hold on the hosts before the first write. */
export const preflightChecks: readonly LiveCheck[] = [...hostChecks, ...networkChecks];
