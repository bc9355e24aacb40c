import type { LiveCheck } from '../live.js';
import { connectionCheck } from './connection-check.js';
import { proxyCheck } from './proxy.js';
import { linkCheck, rangeCheck, serviceRouteCheck } from './routes.js';

export { networkCodes } from '../../../core/codes/network.js';

export const networkChecks: readonly LiveCheck[] = [
  connectionCheck,
  rangeCheck,
  linkCheck,
  serviceRouteCheck,
  proxyCheck,
];
