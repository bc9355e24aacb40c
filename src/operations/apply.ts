import { sentenceOf } from '../cluster/hosts/change.js';
import { awaitsAdoption } from '../cluster/hosts/survey.js';
import { chosen, isAdopted } from '../cluster/spec/spec.js';
import { converge, withChanges, type ChangingOutcome } from './changing.js';
import { requireConsent } from './consent.js';
import { readHooks } from './hooks.js';
import { withinLimit } from './limit.js';
import { Planner } from './plan/planner.js';
import { preflight } from './preflight.js';
import { reachHosts } from './reach.js';
import { stopsAtEtcd, type ApplyOptions } from './scope.js';
import type { Forecast } from '../cluster/hosts/forecast.js';

export interface ApplyOutcome extends ChangingOutcome {
  /** The path of the admin's kubeconfig; null if the run did not get that far. */
  readonly kubeconfig: string | null;
}

/** Brings the hosts to the cluster that the inventory describes. A takeover is planned first, and restarts nothing unasked. */
export function apply(options: ApplyOptions): Promise<ApplyOutcome> {
  return withChanges(options, { kubeconfig: null as string | null }, async (open, details) => {
    const scope = { withKubernetes: !stopsAtEtcd(options.tags), takesOver: true, syncsAddOns: true };
    const hooks = readHooks(open);
    const { limit } = options;
    const reached = await withinLimit(open, limit, (intent) => reachHosts(open, 'apply', intent));
    let agreed: Forecast | undefined;
    if (isAdopted(reached.cluster) && chosen(reached.cluster.hosts).some(awaitsAdoption)) {
      const planner = new Planner();
      await open.filteringEvents(planner.record, () => planner.run(open, reached, { ...scope, holdsLease: true }));
      const interruptions = planner.changes(options.secrets).flatMap((change) => change.interruptions);
      await requireConsent(options, interruptions.map(sentenceOf));
      agreed = planner.forecast;
    }
    let proven = await preflight(open, { ...reached, cluster: { ...reached.cluster, agreed } }, scope);
    if (await hooks.before.run(proven.cluster, { limit })) {
      // The hook may have changed anything that the survey and the checks have seen.
      const again = await withinLimit(open, limit, (intent) => reachHosts(open, undefined, intent));
      proven = await preflight(open, { ...again, cluster: { ...again.cluster, agreed } }, scope);
    }
    const kubeconfig = await converge(open, proven);
    details.kubeconfig = kubeconfig;
    if (scope.withKubernetes) await hooks.after.run(proven.cluster, { limit, kubeconfig });
  });
}
