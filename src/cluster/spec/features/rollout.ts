// The pace of a rollout, and how a node is drained.
import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';

const batchSize = kind.matching(/^\d+%?$/, 'a number of nodes or a percentage, or a list of those');
const batchSizes: kind.Kind<readonly string[]> = {
  expected: batchSize.expected,
  parse(value) {
    const sizes = kind.listOf(batchSize).parse(Array.isArray(value) ? value : [value]);
    return sizes?.length ? sizes : undefined;
  },
};
const duration = kind.matching(/^(\d+|(?=\d)(\d+h)?(\d+m)?(\d+s)?)$/, 'a time such as 360s or 10m');
const count = kind.integer(0, 86_400);
/** To kubectl, -1 means the pod's own. */
const gracePeriod = kind.matching(/^(\d+|-1)$/, 'seconds');

export function secondsOf(time: string): number {
  const parts = Array.from(
    time.matchAll(/(\d+)([hm]?)/g),
    ([, amount, unit]) => Number(amount) * ({ h: 3600, m: 60 }[unit!] ?? 1),
  );
  return parts.reduce((sum, part) => sum + part);
}

export const rolloutVariables = {
  serial: setting(batchSizes, ['20%'], 'Workers that are restarted at once, after the first'),
};

/** Read on each host. */
export const drainVariables = {
  upgrade_node_confirm: setting(kind.flag, false, "Ask before a host's control plane or kubelet is upgraded"),
  upgrade_node_pause_seconds: setting(count, 0, 'Or wait so long'),
  upgrade_node_post_upgrade_confirm: setting(kind.flag, false, 'Ask before an upgraded node is uncordoned'),
  upgrade_node_post_upgrade_pause_seconds: setting(count, 0, 'Or wait so long'),
  upgrade_node_fail_if_drain_fails: setting(
    kind.flag,
    true,
    'When false, a node is upgraded with the pods that stayed',
  ),
  upgrade_node_uncordon_after_drain_failure: setting(kind.flag, true, 'Let a node that could not be drained take pods'),
  drain_nodes: setting(kind.flag, true, 'When false, an upgrade only cordons the node'),
  drain_pod_selector: setting(kind.text, '', 'Labels of the pods that an upgrade evicts; all when empty'),
  drain_timeout: setting(duration, '360s', "How long a node's pods may take to leave; 0 is for ever"),
  drain_grace_period: optional(gracePeriod, "Seconds that an evicted pod has to end; the pod's own when unset"),
  drain_retries: setting(count, 0, 'Further tries of a drain that has timed out'),
  drain_retry_delay_seconds: setting(count, 10, 'Pause before each of those'),
  drain_fallback_enabled: setting(kind.flag, false, 'In an upgrade, then delete the pods in spite of their budgets'),
  drain_fallback_timeout: setting(duration, '360s', 'The same as `drain_timeout`, for that'),
  drain_fallback_grace_period: optional(gracePeriod, 'The same as `drain_grace_period`, for that'),
  drain_fallback_retries: setting(count, 0, 'The same as `drain_retries`, for that'),
  drain_fallback_retry_delay_seconds: setting(count, 10, 'The same as `drain_retry_delay_seconds`, for that'),
};
