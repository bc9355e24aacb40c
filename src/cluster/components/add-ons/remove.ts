// Removes what tsprov has installed and the inventory no longer has, if the user agrees.
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { removalOf } from '../../kube-api/apply-objects.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { Discovery } from '../../kube-api/discovery.js';
import { findLeftovers, isAppliedBy } from '../../kube-api/leftovers.js';
import { addOnNamed, type AddOnName } from '../../spec/add-ons/index.js';
import { keyOf, labelOf } from '../../spec/objects/identity.js';
import type { KubeObject } from '../../spec/objects/types.js';
import { listNames } from '../../spec/spec.js';
import type { Supplies } from '../../supply/supplies.js';
import { AddOnRecord, OWN_MANAGER } from './own/record.js';
import type { OwnAddOn } from './own/render.js';
import { wantedAddOns } from './own/wanted.js';
import { mayHoldData, volumesUsing } from './user-data.js';

interface Removal extends Change {
  /** Each completes "this will ...". With none, nothing is deleted. */
  readonly losses: readonly string[];
}

const NO_REMOVAL: Removal = { ...NO_CHANGE, losses: [] };
const STORAGE_CLASS = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' };

function turnedOff({ installedAddOns, settings }: Cluster): AddOnName[] {
  return installedAddOns?.builtIn.filter((name) => !settings[`${name}_enabled`]) ?? [];
}

export function mayRemoveAddOns(cluster: Cluster): boolean {
  return cluster.installedAddOns?.hasOwn === true || turnedOff(cluster).length > 0;
}

function staying(cluster: Cluster, what: string, reason: string): Removal {
  cluster.emit({ type: 'warning', message: `The inventory no longer has ${what}, which stays while ${reason}.` });
  return NO_REMOVAL;
}

async function areResourcesInUse(api: KubeClient, name: AddOnName): Promise<boolean> {
  const [{ namespace, resources }, discovery] = [addOnNamed(name), new Discovery(api)];
  const lists = (resources?.kinds ?? []).map(async (kind) => {
    const path = await discovery.collectionOf(kind, namespace);
    return path ? (await api.list<KubeObject>(path)).map((object) => ({ ...object, ...kind })) : [];
  });
  const reasons = await resources?.whyKept((await Promise.all(lists)).flat(), (path) => api.list(path));
  return Boolean(reasons?.length);
}

async function builtInRemoval(
  cluster: Cluster,
  api: KubeClient,
  name: AddOnName,
  wanted: readonly KubeObject[],
): Promise<Removal> {
  const { label, namespace, deployment, names, resources, hasStorageClass } = addOnNamed(name);
  const isMain = ({ kind, metadata }: KubeObject): boolean =>
    kind === 'Deployment' && metadata.name === deployment && metadata.namespace === namespace;
  // One of the user's add-ons has taken its place.
  if (wanted.some(isMain)) return NO_REMOVAL;
  const ofAnyName = { cluster: hasStorageClass ? [STORAGE_CLASS] : [], namespaced: resources?.kinds ?? [] };
  const objects = await Promise.all([
    findLeftovers(api, wanted, /./, ofAnyName, [namespace]),
    findLeftovers(api, wanted, names, undefined, [...new Set([namespace, 'kube-system'])]),
  ]).then((lists) => lists.flat());
  const volumes = await volumesUsing(api, objects);
  if (volumes.length > 0) return staying(cluster, label, `it has the volumes ${listNames(volumes)}`);
  if (await areResourcesInUse(api, name)) return staying(cluster, label, `${resources!.label} are in use`);
  // First the webhooks, which could refuse the rest. Last the Deployment, by which a later run finds what is left.
  const rankOf = (object: KubeObject): number => (isMain(object) ? 1 : object.kind.includes('Webhook') ? -1 : 0);
  const ordered = objects.sort((left, right) => rankOf(left) - rankOf(right));
  return { ...removalOf(ordered), losses: [`remove ${label}, as ${name}_enabled is not true`] };
}

async function ownRemoval(cluster: Cluster, api: KubeClient, addOns: readonly OwnAddOn[]): Promise<Removal> {
  const [record, discovery] = [await AddOnRecord.read(api), new Discovery(api)];
  const wanted = new Set(addOns.flatMap(({ objects }) => objects.map(keyOf)));
  const dropped = [...record.created.values()].filter((object) => !wanted.has(keyOf(object))).reverse();
  const unlisted = [...record.stages.keys()].filter((label) => !addOns.some((addOn) => addOn.label === label));
  const live = (await Promise.all(dropped.map((object) => discovery.read(object))))
    .filter((object) => object !== undefined)
    .filter((object) => isAppliedBy(object, OWN_MANAGER));
  const usedClasses = (await volumesUsing(api, live)).length > 0 ? ['StorageClass', 'CSIDriver'] : [];
  const stays = (object: KubeObject): boolean => mayHoldData(object) || usedClasses.includes(object.kind);
  // With both managers, it has become part of a built-in add-on.
  const removable = live.filter((object) => !stays(object) && !isAppliedBy(object));
  const removal = removalOf(removable);
  const steps = [...removal.steps, ...live.filter(stays).map((each) => `leave ${labelOf(each)}, which may hold data`)];
  const forgotten = steps.length > 0 ? [] : [...unlisted, ...dropped.map(labelOf)];
  return {
    steps: [...steps, ...(forgotten.length > 0 ? [`forget ${listNames(forgotten)}`] : [])],
    losses: removable.map((object) => `remove ${labelOf(object)}, which no manifest or chart has any longer`),
    async apply(target) {
      await removal.apply(target);
      for (const object of dropped) record.created.delete(keyOf(object));
      for (const label of unlisted) record.stages.delete(label);
      await withApi(target, (other) => record.save(target, other));
    },
  };
}

/** Asks unless this is a plan. Without a yes all stays, and the run goes on. */
export async function inspectUnwantedAddOns(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const found = await withApi(cluster, async (api) => {
    const addOns = await wantedAddOns(cluster, supplies, api);
    const wanted = addOns.flatMap(({ objects }) => objects);
    const builtIn = turnedOff(cluster).map((name) => builtInRemoval(cluster, api, name, wanted));
    return Promise.all([ownRemoval(cluster, api, addOns), ...builtIn]);
  });
  const removals = found.filter(({ steps }) => steps.length > 0);
  const losses = removals.flatMap((removal) => removal.losses);
  if (losses.length > 0 && !cluster.forecast && !(await cluster.confirm?.(losses))) {
    for (const loss of losses) cluster.emit({ type: 'warning', message: `With --yes, apply would ${loss}.` });
    return NO_CHANGE;
  }
  return {
    steps: removals.flatMap(({ steps }) => steps),
    async apply(target) {
      for (const removal of removals) await removal.apply(target);
    },
  };
}
