import { FindingsError } from '../core/errors.js';
import { sentenceOf } from '../cluster/change.js';
import { isForeign } from '../cluster/hosts/survey.js';
import { chosen, isInherited } from '../cluster/spec/spec.js';
import { converge, withChanges, type ChangingOutcome } from './changing.js';
import { requireConsent } from './consent.js';
import { withinLimit } from './limit.js';
import { plan, type PlanOutcome } from './plan.js';
import { preflight } from './preflight.js';
import { reachHosts } from './reach.js';
import { stopsAtEtcd, type ApplyOptions } from './scope.js';

export interface ApplyOutcome extends ChangingOutcome {
  /** The path of the admin's kubeconfig; null if the run did not get that far. */
  readonly kubeconfig: string | null;
}

/** Brings the hosts to the cluster that the inventory describes. A takeover is planned first, and restarts nothing unasked. */
export async function apply(options: ApplyOptions): Promise<ApplyOutcome> {
  const { needsPlan, ...outcome } = await attempt(options);
  if (!needsPlan) return outcome;
  const { needsPlan: _, ...afterPlan } = await attempt(options, await plan(options));
  return afterPlan;
}

async function attempt(options: ApplyOptions, planned?: PlanOutcome): Promise<ApplyOutcome & { needsPlan: boolean }> {
  const start = { kubeconfig: null as string | null, needsPlan: false };
  return withChanges(options, start, async (open, details) => {
    const withKubernetes = !stopsAtEtcd(options.tags);
    if (planned?.ok === false) throw new FindingsError(planned.findings);
    const interruptions = planned?.changes.flatMap((change) => change.interruptions) ?? [];
    await requireConsent(options, interruptions.map(sentenceOf));
    const reached = await withinLimit(open, options.limit, (intent) => reachHosts(open, 'apply', intent));
    details.needsPlan = !planned && isInherited(reached.cluster) && chosen(reached.cluster.hosts).some(isForeign);
    if (details.needsPlan) return;
    const proven = await preflight(open, reached, { withKubernetes, takesOver: true });
    details.kubeconfig = await converge(open, proven);
  });
}
