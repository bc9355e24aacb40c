// A member that served before its restart, and does not after it, gets its settings back.
import type { Code } from '../../../core/codes/index.js';
import { FindingsError } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import type { WritableCluster, WritableHost } from '../../hosts/cluster.js';
import { Pending, waitFor } from '../../hosts/wait.js';
import { observeHost } from './observe.js';
import { runnerOf } from './runners.js';
import { isHealthy } from './view.js';

const DEATHS: readonly Code[] = ['unit-failed', 'component-down'];

/** A member on new settings that has not served since. */
export interface Trial {
  readonly host: WritableHost;
  /** The file that it served with. */
  readonly previous: string;
}

/** Gives the failure again, with what has become of the member. An interrupted run does not wait to see that. */
export async function putBack(cluster: WritableCluster, trial: Trial, failure: unknown): Promise<unknown> {
  const { host, previous } = trial;
  const runner = runnerOf(host);
  const findings = failure instanceof FindingsError ? failure.findings : undefined;
  try {
    await runner.write(host, previous, true);
    await runner.start(cluster, host);
    cluster.emit({ type: 'changed', message: `put back the earlier ${runner.file} on ${host.name}` });
    if (!findings) return failure;
    await waitFor(cluster, runner.limitSeconds, async () => {
      const { view } = await observeHost(host);
      const death = view.service.phase === 'dead' && (await runner.describeDeath(host, view.service));
      if (death) throw new FindingsError([death]);
      return isHealthy(view) || new Pending(`etcd on ${host.name} to serve with its earlier settings`, [host.name]);
    });
  } catch (error) {
    if (!findings || !(error instanceof FindingsError)) throw error;
    return new FindingsError([...findings, ...error.findings]);
  }
  const outcome = `${host.name} has its earlier settings back, and serves.`;
  // Only a death shows that the setting is at fault.
  const fixOf = ({ code, fix }: Finding): string =>
    `${DEATHS.includes(code) ? 'Correct the setting and run apply again.' : fix} ${outcome}`;
  return new FindingsError(
    findings.map((found) => (found.hosts.includes(host.name) ? { ...found, fix: fixOf(found) } : found)),
  );
}
