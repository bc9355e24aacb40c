// etcd 3.6 panics at a v2 request in its log. Where the v2 API is on, as kubespray has it, each call of /health is one.
// So before any member is upgraded, all restart with that API off, and take a snapshot that ends the log.
import { isOlder } from '../../spec/versions/compare.js';
import { changedSettings, type Environment } from './environment.js';
import { isHealthy, type EtcdView, type HostView } from './view.js';

export const V2_SWITCH = 'ETCD_ENABLE_V2';

/** These are also the mark of a flush that has begun. */
const FLUSHING: Environment = new Map([
  [V2_SWITCH, 'false'],
  ['ETCD_SNAPSHOT_COUNT', '1'],
]);

function isFlushing(settings: Environment | undefined): boolean {
  return [...FLUSHING].every(([name, value]) => settings?.get(name) === value);
}

/** Settings that a killed run left in the middle of a flush must not be kept as the member's own. */
export function withoutFlush(settings: Environment): Map<string, string> {
  return new Map([...settings].filter(([name]) => !FLUSHING.has(name) || !isFlushing(settings)));
}

/** A member that is still starting with those settings has not taken its snapshot. */
function hasFlushed(host: HostView): boolean {
  const { environment, service } = host;
  return isFlushing(environment) && !service.stale && service.phase === 'running' && isHealthy(host);
}

/** What to converge on first: the view with its upgrades held back. It is the same view once nothing is in their way. */
export function flushingFirst(view: EtcdView): EtcdView {
  const due = view.hosts.filter(({ upgrade, environment }) => environment && upgrade && !isOlder(upgrade, '3.6'));
  // One member with that API writes into the logs of all.
  if (!due.some(({ environment }) => environment!.has(V2_SWITCH)) || due.every(hasFlushed)) return view;
  const hosts = view.hosts.map((host): HostView => {
    if (!due.includes(host)) return host;
    const interim = new Map([...host.environment!, ...FLUSHING]);
    return { ...host, upgrade: undefined, interim, changedSettings: changedSettings(host.environment, interim) };
  });
  return { ...view, hosts };
}
