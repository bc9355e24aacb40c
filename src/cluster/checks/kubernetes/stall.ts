// An API server spreads its requests over all members of etcd, and needs some seconds to give up one that falls silent.
import type { Code } from '../../../core/codes/index.js';
import type { Finding } from '../../../core/findings.js';
import { listNames, type HostSpec } from '../../spec/spec.js';
import type { KubernetesReading } from './examine.js';

/** The findings, with each stalled API server put down to the members that are away, if any is. */
export function withStallsExplained(
  { findings, stalled }: Pick<KubernetesReading, 'findings' | 'stalled'>,
  absent: readonly Pick<HostSpec, 'name' | 'isEtcd'>[],
  ofEtcd: readonly Finding[],
): readonly Finding[] {
  const unreached = absent.filter(({ isEtcd }) => isEtcd).map(({ name }) => name);
  const unhealthy = ofEtcd.filter(({ code }) => code === 'member-unhealthy').flatMap(({ hosts }) => hosts);
  const away = [...unreached, ...unhealthy];
  if (away.length === 0) return findings;
  const causedBy: Code = unreached.length > 0 ? 'ssh-unreachable' : 'member-unhealthy';
  const fix = `Look at etcd on ${listNames(away)} first. The API server waits for a silent member at first, and then does without it.`;
  const isStall = ({ code, hosts }: Finding): boolean =>
    code === 'apiserver-down' && hosts.some((host) => stalled?.includes(host));
  return findings.map((found) => (isStall(found) ? { ...found, causedBy, fix } : found));
}
