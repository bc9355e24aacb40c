// Applies the user's add-ons one after the other, each with its hooks, and waits for its workloads.
import { findingsOf, FindingsError } from '../../../../core/errors.js';
import { NO_CHANGE, type Change } from '../../../hosts/change.js';
import type { Cluster } from '../../../hosts/cluster.js';
import { Pending, waitFor } from '../../../hosts/wait.js';
import { applyObjects, describeAll, differences, removeObjects } from '../../../kube-api/apply-objects.js';
import { ApiError, withApi, type KubeClient } from '../../../kube-api/client.js';
import { Discovery, isDefinition } from '../../../kube-api/discovery.js';
import { isWebhookDown } from '../../../../modules/kubernetes/api/refusal.js';
import { awaitWorkloads } from '../../../kube-api/workloads.js';
import { keyOf, labelOf } from '../../../spec/objects/identity.js';
import type { KubeObject } from '../../../spec/objects/types.js';
import type { Supplies } from '../../../supply/supplies.js';
import { mayHoldData } from '../user-data.js';
import { withInstalledValues } from './generated.js';
import { hooksFor, isHook, leavesAfterSuccess, type HookEvent } from './hooks.js';
import { AddOnRecord, OWN_MANAGER } from './record.js';
import { ownAddOns, type OwnAddOn } from './render.js';
import { wantedAddOns } from './wanted.js';

const WEBHOOK_LIMIT_SECONDS = 180;
const DELETION_LIMIT_SECONDS = 120;

const isWebhookError = (error: unknown): error is ApiError => error instanceof ApiError && isWebhookDown(error.reason);
const isTask = ({ kind }: KubeObject): boolean => kind === 'Job' || kind === 'Pod';

class Installation {
  constructor(
    private readonly cluster: Cluster,
    private readonly api: KubeClient,
    private readonly record: AddOnRecord,
    private readonly addOn: OwnAddOn,
  ) {}

  private get objects(): KubeObject[] {
    return this.addOn.objects.filter((object) => !isHook(object));
  }

  /** With `followsChange`, the cluster may refuse an object only because an earlier add-on is yet to be applied. */
  async inspect(followsChange: boolean): Promise<Omit<Change, 'apply'>> {
    const { label } = this.addOn;
    try {
      const differing = await differences(this.api, this.objects, OWN_MANAGER);
      if (differing.length > 0) return describeAll(label, this.objects, differing);
    } catch (error) {
      if (!isWebhookError(error) && !(followsChange && error instanceof ApiError && error.status > 0)) throw error;
      return { steps: [`compare ${label} once the cluster admits its objects, and mend what differs`] };
    }
    return { steps: this.record.stages.get(label) === 'ready' ? [] : [`finish applying ${label}`] };
  }

  async run(): Promise<void> {
    const { cluster, api, record, addOn, objects } = this;
    const differing = await this.untilAdmitted(() => differences(api, objects, OWN_MANAGER));
    const earlier = record.stages.get(addOn.label);
    if (differing.length === 0 && earlier === 'ready') return;
    const missing = differing.filter(({ before }) => !before).map(({ object }) => object);
    const isNew = objects.every((object) => missing.includes(object) || mayHoldData(object));
    const stage = earlier === 'install' || (earlier === undefined && isNew) ? 'install' : 'upgrade';
    record.stages.set(addOn.label, stage);
    for (const object of objects)
      if (missing.includes(object) || record.created.has(keyOf(object))) record.note(object);
    await record.save(cluster, api);

    const changing = differing.map(({ object }) => object);
    const isNeededByHooks = (object: KubeObject): boolean => object.kind === 'Namespace' || isDefinition(object);
    await this.apply([...(await this.missingNamespace()), ...changing.filter(isNeededByHooks)]);
    await this.runHooks(`pre-${stage}`);
    await this.apply(changing.filter((object) => !isNeededByHooks(object)));
    // Before the wait, as a workload may need what these make.
    await this.runHooks(`post-${stage}`);
    await awaitWorkloads(cluster, api, objects);
    record.stages.set(addOn.label, 'ready');
    await record.save(cluster, api);
  }

  private async missingNamespace(): Promise<KubeObject[]> {
    const { namespace: name } = this.addOn;
    if (name === undefined || (await this.api.get(`/api/v1/namespaces/${name}`))) return [];
    return [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }];
  }

  private apply(objects: readonly KubeObject[]): Promise<void> {
    return this.untilAdmitted(() => applyObjects(this.cluster, this.api, objects, OWN_MANAGER));
  }

  /** A webhook answers a moment after its pod is ready. */
  private untilAdmitted<T>(work: () => Promise<T>): Promise<T> {
    return waitFor(this.cluster, WEBHOOK_LIMIT_SECONDS, () =>
      work().catch((error: unknown) => {
        if (!isWebhookError(error)) throw error;
        return new Pending(`a webhook to admit ${this.addOn.label}`, [], [error.reason]);
      }),
    );
  }

  private async runHooks(event: HookEvent): Promise<void> {
    const { cluster, api, record } = this;
    const [hooks, discovery] = [hooksFor(this.addOn.objects, event), new Discovery(api)];
    const isOurs = (hook: KubeObject): boolean => record.created.has(keyOf(hook)) && !mayHoldData(hook);
    for (const hook of hooks) {
      if (!(await discovery.read(hook))) {
        record.note(hook);
        await record.save(cluster, api);
      } else if (isTask(hook) && isOurs(hook)) {
        await removeObjects(api, [hook]);
        const pending = new Pending(`the earlier ${labelOf(hook)} to end`);
        await waitFor(cluster, DELETION_LIMIT_SECONDS, async () => (await discovery.read(hook)) && pending);
      }
      await this.apply([hook]);
      await awaitWorkloads(cluster, api, [hook].filter(isTask), true);
    }
    const kept = new Set(this.objects.map(keyOf));
    await removeObjects(
      api,
      hooks.filter((hook) => isOurs(hook) && leavesAfterSuccess(hook) && !kept.has(keyOf(hook))),
    );
  }
}

/** The API's refusal names neither the add-on nor its line. */
function naming<T>({ label, source }: OwnAddOn, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    const named = findingsOf(error).map((found) => ({ ...found, source, message: `${label}: ${found.message}` }));
    throw new FindingsError(named);
  });
}

async function lastingAddOns(cluster: Cluster, supplies: Supplies, api: KubeClient): Promise<OwnAddOn[]> {
  const discovery = new Discovery(api);
  const lasting = async (addOn: OwnAddOn): Promise<OwnAddOn> => {
    const again = await addOn.renderAgain?.();
    if (!again) return addOn;
    return { ...addOn, objects: await withInstalledValues(addOn.objects, again, (each) => discovery.read(each)) };
  };
  return Promise.all((await wantedAddOns(cluster, supplies, api)).map(lasting));
}

function install(cluster: Cluster, addOns: readonly OwnAddOn[]): Promise<void> {
  return withApi(cluster, async (api) => {
    const record = await AddOnRecord.read(api);
    for (const addOn of addOns) await naming(addOn, new Installation(cluster, api, record, addOn).run());
  });
}

export async function inspectOwnAddOns(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const inspect = async (api: KubeClient): Promise<Change> => {
    const [addOns, record] = await Promise.all([lastingAddOns(cluster, supplies, api), AddOnRecord.read(api)]);
    const due: (Omit<Change, 'apply'> & { addOn: OwnAddOn })[] = [];
    for (const addOn of addOns) {
      const found = await naming(addOn, new Installation(cluster, api, record, addOn).inspect(due.length > 0));
      if (found.steps.length > 0) due.push({ ...found, addOn });
    }
    return {
      steps: due.flatMap(({ steps }) => steps),
      diffs: due.flatMap(({ diffs }) => diffs ?? []),
      apply: (target) =>
        install(
          target,
          due.map(({ addOn }) => addOn),
        ),
    };
  };
  // Only a plan may come before the API does.
  const found = await withApi<Change | undefined>(cluster, inspect, cluster.forecast && (() => undefined));
  return found ?? { ...NO_CHANGE, steps: (await ownAddOns(cluster, supplies)).map(({ label }) => `install ${label}`) };
}
