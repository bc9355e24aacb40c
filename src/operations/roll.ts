import { basename } from 'node:path';
import { FindingsError, InputError } from '../core/errors.js';
import { notTakenOver } from '../cluster/checks/host/ownership.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import { awaitsAdoption } from '../cluster/hosts/survey.js';
import { chosen } from '../cluster/spec/spec.js';
import { roleVariables } from '../cluster/role-variables.js';
import { prepareRoll } from '../cluster/rollout/roll/inspect.js';
import type { RunEvent } from '../engine/events.js';
import { withChanges, type ChangingCluster, type ChangingOutcome } from './changing.js';
import { runBundledPlaybook } from './cluster-playbook.js';
import { requireConsent } from './consent.js';
import { explainingFailure } from './diagnose.js';
import { withinLimit } from './limit.js';
import { suppliesFor } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { reachHosts } from './reach.js';
import { UserPlaybooks } from './user-playbooks.js';

export interface RollOptions extends RunOptions {
  readonly playbook?: string | undefined;
  readonly updatePackages?: boolean | undefined;
  readonly reboot?: boolean | 'if-needed' | undefined;
  /** A host pattern. The hosts outside it are only read. */
  readonly limit?: string | undefined;
}

export interface RollOutcome extends ChangingOutcome {
  /** The hosts that have had their turn in this run and serve again, in that order. */
  readonly rolled: readonly string[];
}

function runUpdate(
  open: ChangingCluster,
  cluster: Cluster,
  hosts: readonly string[],
  checkMode: boolean,
): Promise<void> {
  const variablesOf = roleVariables(cluster);
  const variables = new Map(
    cluster.hosts.filter(({ name }) => hosts.includes(name)).map((host) => [host.name, variablesOf(host)]),
  );
  const run = { playbook: 'update-packages.yml', groups: {}, variables, limit: hosts.join(','), checkMode };
  return runBundledPlaybook(open, open.log, run);
}

/** A host without updates is spared its drain, and a mirror that does not answer stops the run before any. */
async function withUpdates(open: ChangingCluster, cluster: Cluster, hosts: readonly string[]): Promise<string[]> {
  const outdated: string[] = [];
  const note = (event: RunEvent): RunEvent => {
    if (event.type !== 'task-result' || event.status !== 'changed') return event;
    outdated.push(event.host);
    return { ...event, status: 'ok' };
  };
  if (hosts.length > 0) await open.filteringEvents(note, () => runUpdate(open, cluster, hosts, true));
  return outdated;
}

/** Takes the hosts out of service in turn, for updates, a playbook or a reboot. */
export function roll(options: RollOptions): Promise<RollOutcome> {
  const { playbook, updatePackages = false, limit } = options;
  const reboot = options.reboot === 'if-needed' ? 'if-needed' : options.reboot ? 'always' : 'never';
  const hasWork = playbook !== undefined || updatePackages;
  return withChanges(options, { rolled: [] as string[] }, async (open, { rolled }) => {
    if (!hasWork && reboot === 'never')
      throw new InputError('roll has no job', { fix: 'Give --update-packages, --playbook FILE or --reboot.' });
    const own = new UserPlaybooks(open, playbook === undefined ? [] : [playbook]);
    const { cluster, absent, findings } = await withinLimit(open, limit, (intent) => reachHosts(open, 'roll', intent));
    if (absent.length > 0) throw new FindingsError(findings);
    open.require(
      chosen(cluster.hosts)
        .filter(awaitsAdoption)
        .map(({ name }) => notTakenOver(name)),
    );
    const prepared = await prepareRoll(cluster, suppliesFor(open), {
      job: JSON.stringify({ playbook: playbook && basename(playbook), updatePackages, reboot }),
      hasWork,
      reboot,
      withWork: async (hosts) => [...own.hosts(), ...(updatePackages ? await withUpdates(open, cluster, hosts) : [])],
      async work(hosts) {
        if (updatePackages) await runUpdate(open, cluster, hosts, false);
        await own.run(cluster, { limit: hosts.join(',') });
      },
    });
    await requireConsent(options, prepared.losses);
    await explainingFailure({ ...open, spec: cluster }, false, () => prepared.run((host) => rolled.push(host)));
  });
}
