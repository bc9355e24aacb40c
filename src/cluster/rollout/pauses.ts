// Where a rollout asks the user, or gives them time.
import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { listNames, namesOf } from '../spec/spec.js';
import type { RolloutStep } from './view.js';
import type { Step } from '../hosts/change.js';

const VARIABLES = {
  before: { asks: 'upgrade_node_confirm', seconds: 'upgrade_node_pause_seconds', verb: 'upgrade' },
  after: {
    asks: 'upgrade_node_post_upgrade_confirm',
    seconds: 'upgrade_node_post_upgrade_pause_seconds',
    verb: 'uncordon',
  },
} as const;

/** For before an upgrade of these hosts: it would stop at a question that nobody can answer. */
export function unanswerableQuestions({ confirm }: Cluster, hosts: readonly ClusterHost[]): Finding[] {
  return Object.values(VARIABLES).flatMap(({ asks }) => {
    const host = hosts.find(({ settings }) => settings[asks]);
    if (confirm || !host) return [];
    const message = `${asks} is true, and there is no terminal to ask at`;
    const fix = 'Run the command at a terminal, or with --yes.';
    return finding({ code: 'confirmation-required', message, fix, source: host.source(asks) });
  });
}

/** A question takes the place of the seconds. */
export async function pause(cluster: Cluster, hosts: readonly ClusterHost[], when: 'before' | 'after'): Promise<void> {
  const { asks, seconds, verb } = VARIABLES[when];
  const action = `${verb} ${listNames(namesOf(hosts))}`;
  if (!hosts.some(({ settings }) => settings[asks])) {
    const longest = Math.max(...hosts.map(({ settings }) => settings[seconds]));
    cluster.emit({ type: 'waiting', pending: `${longest} s to pass, and then to ${action}` });
    return sleep(longest * 1000, undefined, { signal: cluster.signal });
  }
  if (await cluster.confirm?.([action])) return;
  const message = `the upgrade has stopped, as the question whether to ${action} was not answered with yes`;
  throw new FindingsError([
    finding({ code: 'confirmation-required', message, fix: 'Run the same command again to go on.' }),
  ]);
}

/** A takeover has been agreed to by its plan, and a restart that has come up since needs its own yes. */
export async function requireLeave(
  { agreed, confirm }: Cluster,
  step: RolloutStep,
  steps: readonly Step[],
): Promise<void> {
  const interruptions = steps.flatMap((each) => (typeof each === 'string' ? [] : each.sentence));
  if (!agreed || interruptions.length === 0 || !('part' in step)) return;
  const isAgreed = step.targets.every(({ host, parts }) => parts.every((part) => agreed.isRestarted(host, part)));
  if (isAgreed || (await confirm?.(interruptions))) return;
  const message = 'the takeover has stopped before a restart that its plan did not have';
  const evidence = interruptions.map((sentence) => `this would ${sentence}`);
  const fix = 'Run plan to see what is left, and then apply.';
  throw new FindingsError([finding({ code: 'confirmation-required', message, evidence, fix })]);
}
