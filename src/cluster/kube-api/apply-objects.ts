import { versionPath } from '../../modules/kubernetes/api/version-path.js';
import { isDeepStrictEqual } from 'node:util';
import { interrupting, withEffect, type Change, type Step } from '../hosts/change.js';
import type { Cluster } from '../hosts/cluster.js';
import { Pending, waitFor, type Progress } from '../hosts/wait.js';
import { labelOf } from '../spec/objects/identity.js';
import type { KubeObject, Workload } from '../spec/objects/types.js';
import { yamlText } from '../spec/objects/yaml.js';
import { ApiError, NOT_FOUND, withApi, type KubeClient } from './client.js';
import { defines, Discovery, isDefinition, type Definition } from './discovery.js';
import { FIELD_MANAGER, findLeftovers } from './leftovers.js';

const APPLY_TYPE = 'application/apply-patch+yaml';
const applyQuery = (manager: string): string => `?fieldManager=${manager}&force=true`;
/** A Job would otherwise leave its pods behind. */
const DELETE_QUERY = '?propagationPolicy=Background';
const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const WORKLOADS = ['DaemonSet', 'Deployment', 'StatefulSet'];
const DEFINITION_LIMIT_SECONDS = 60;

/**
 * Brings objects to the given state by server-side apply. The server's dry run tells which of them differ. With `names`,
 * which matches the `NAMESPACE/NAME` of all that any release of the manifest has, those that it has no longer are removed.
 */
export async function inspectObjects(
  cluster: Cluster,
  what: string,
  objects: readonly KubeObject[],
  names?: RegExp,
): Promise<Change> {
  const apply =
    (selected: readonly KubeObject[], leftovers: readonly KubeObject[] = []) =>
    (target: Cluster): Promise<void> =>
      withApi(target, async (api) => {
        await applyObjects(target, api, selected);
        await removeObjects(api, leftovers);
      });
  return withApi<Change>(
    cluster,
    async (api) => {
      const [differing, leftovers] = await Promise.all([
        differences(api, objects),
        names ? findLeftovers(api, objects, names) : [],
      ]);
      const { steps, diffs } = describeAll(what, objects, differing);
      return {
        steps: [...steps, ...removalOf(leftovers).steps],
        diffs,
        apply: apply(
          differing.map(({ object }) => object),
          leftovers,
        ),
      };
    },
    () => ({ steps: [`install ${what}`], apply: apply(objects) }),
  );
}

export function describeAll(
  what: string,
  objects: readonly KubeObject[],
  differing: readonly Difference[],
): Pick<Change, 'steps' | 'diffs'> {
  const changed = differing.filter(({ before }) => before !== undefined);
  return {
    steps: differing.length === objects.length && changed.length === 0 ? [`install ${what}`] : differing.map(describe),
    diffs: changed
      .filter(({ object }) => object.kind !== 'Secret')
      .map(({ object, before, after }) => ({
        before: yamlText(before!),
        after: yamlText(after),
        beforeHeader: labelOf(object),
        afterHeader: labelOf(object),
      })),
  };
}

export function removalOf(objects: readonly KubeObject[]): Change {
  return {
    steps: objects.map((object) =>
      withEffect(stepOn('remove', object, WORKLOADS.includes(object.kind)), 'removal', labelOf(object)),
    ),
    apply: (target) => withApi(target, (api) => removeObjects(api, objects)),
  };
}

export async function removeObjects(api: KubeClient, objects: readonly KubeObject[]): Promise<void> {
  const discovery = new Discovery(api);
  for (const object of objects) await api.delete((await discovery.pathOf(object))! + DELETE_QUERY);
}

function podTemplateOf(object: object): unknown {
  return (object as Partial<Workload>).spec?.template;
}

function stepOn(verb: string, object: KubeObject, endsPods: boolean): Step {
  const sentence = `${verb} ${labelOf(object)}`;
  return endsPods ? interrupting('pods', sentence) : sentence;
}

function describe({ object, before, after }: Difference): Step {
  if (!before) return stepOn('create', object, false);
  if (isDeepStrictEqual(podTemplateOf(before), podTemplateOf(after))) return stepOn('update', object, false);
  return withEffect(stepOn('update', object, true), 'restart', `the pods of ${labelOf(object)}`);
}

export async function applyObjects(
  progress: Progress,
  api: KubeClient,
  objects: readonly KubeObject[],
  manager: string = FIELD_MANAGER,
): Promise<void> {
  const discovery = new Discovery(api);
  await refuseUnknownKinds(api, discovery, objects);
  const isNeededFirst = (object: KubeObject): boolean => object.kind === 'Namespace' || isDefinition(object);
  for (const object of [...objects.filter(isNeededFirst), ...objects.filter((other) => !isNeededFirst(other))]) {
    const path = (await discovery.pathOf(object)) ?? (await awaitServedPath(progress, discovery, object));
    await api.send('PATCH', path + applyQuery(manager), object, APPLY_TYPE);
  }
}

async function refuseUnknownKinds(
  api: KubeClient,
  discovery: Discovery,
  objects: readonly KubeObject[],
): Promise<void> {
  const paths = await Promise.all(objects.map((object) => discovery.pathOf(object)));
  const definitions = objects.filter(isDefinition);
  const isUndefined = (object: KubeObject): boolean => !definitions.some((definition) => defines(definition, object));
  const unserved = objects.filter((_, index) => !paths[index]);
  // An earlier step may have made the definition a moment ago.
  if (unserved.some(isUndefined)) definitions.push(...(await api.list<Definition>(DEFINITIONS)));
  const unknown = unserved.find(isUndefined);
  if (!unknown) return;
  const reason = `${versionPath(unknown.apiVersion)} has no kind ${unknown.kind}, and no CustomResourceDefinition adds it`;
  throw new ApiError(api.hostName, labelOf(unknown), reason, NOT_FOUND);
}

/** A kind is served a moment after it is defined. */
function awaitServedPath(progress: Progress, discovery: Discovery, object: KubeObject): Promise<string> {
  return waitFor(progress, DEFINITION_LIMIT_SECONDS, async () => {
    discovery.forget(object);
    return (
      (await discovery.pathOf(object)) ?? new Pending(`the API server to serve ${object.kind} of ${object.apiVersion}`)
    );
  });
}

export interface Difference {
  readonly object: KubeObject;
  readonly before: object | undefined;
  readonly after: object;
}

export async function differences(
  api: KubeClient,
  objects: readonly KubeObject[],
  manager: string = FIELD_MANAGER,
): Promise<Difference[]> {
  const discovery = new Discovery(api);
  const compareAll = async (some: readonly KubeObject[], pending: readonly Definition[]): Promise<Difference[]> =>
    (await Promise.all(some.map((object) => compare(api, discovery, object, pending, manager)))).filter(
      (entry) => entry !== undefined,
    );
  const definitions = objects.filter(isDefinition);
  const custom = objects.filter((object) => definitions.some((definition) => defines(definition, object)));
  const first = await compareAll(
    objects.filter((object) => !custom.includes(object)),
    [],
  );
  const found = [...first, ...(await compareAll(custom, first.map(({ object }) => object).filter(isDefinition)))];
  return found.sort((a, b) => objects.indexOf(a.object) - objects.indexOf(b.object));
}

/** `pending` are the definitions that are about to change. Until then, they may refuse what is meant for the new ones. */
async function compare(
  api: KubeClient,
  discovery: Discovery,
  object: KubeObject,
  pending: readonly Definition[],
  manager: string,
): Promise<Difference | undefined> {
  // In a plan, the kind may be one that an earlier step would define.
  const path = await discovery.pathOf(object);
  const live = path && (await api.get<KubeObject>(path));
  if (!live) return { object, before: undefined, after: object };
  const applied = await api
    .send<KubeObject>('PATCH', `${path}${applyQuery(manager)}&dryRun=All`, object, APPLY_TYPE)
    .catch((error: unknown) => {
      if (error instanceof ApiError && pending.some((definition) => defines(definition, object))) return object;
      throw error;
    });
  const [before, after] = [comparable(live), comparable(applied)];
  return isDeepStrictEqual(before, after) ? undefined : { object, before, after };
}

/** Without what the server and its controllers write. */
function comparable({ metadata, status: _status, ...rest }: KubeObject): object {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([name]) => !/^(deployment|deprecated)\./.test(name),
  );
  return { ...rest, metadata: { labels: metadata.labels ?? {}, annotations: Object.fromEntries(annotations) } };
}
