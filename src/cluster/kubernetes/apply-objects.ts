import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../change.js';
import type { Cluster } from '../cluster.js';
import { withApi, type KubeClient } from './client.js';
import type { KubeObject } from './objects.js';
import { yamlText } from './yaml.js';

const APPLY_TYPE = 'application/apply-patch+yaml';
const APPLY_QUERY = '?fieldManager=tsprov&force=true';

/** Brings objects to the given state by server-side apply. The server's dry run tells which of them differ. */
export async function inspectObjects(cluster: Cluster, what: string, objects: readonly KubeObject[]): Promise<Change> {
  const apply =
    (selected: readonly KubeObject[]) =>
    (target: Cluster): Promise<void> =>
      withApi(target, async (api) => {
        // In order: a namespace or a definition comes before what needs it.
        for (const object of selected) await api.send('PATCH', pathOf(object) + APPLY_QUERY, object, APPLY_TYPE);
      });
  return withApi<Change>(
    cluster,
    async (api) => {
      const compared = await Promise.all(objects.map((object) => compare(api, object)));
      const differing = compared.filter((entry) => entry !== undefined);
      const changed = differing.filter(({ before }) => before !== undefined);
      return {
        steps:
          differing.length === objects.length && changed.length === 0
            ? [`install ${what}`]
            : differing.map(({ object, before }) => `${before ? 'update' : 'create'} ${labelOf(object)}`),
        diffs: changed
          .filter(({ object }) => object.kind !== 'Secret')
          .map(({ object, before, after }) => ({
            before: yamlText(before!),
            after: yamlText(after),
            beforeHeader: labelOf(object),
            afterHeader: labelOf(object),
          })),
        apply: apply(differing.map(({ object }) => object)),
      };
    },
    () => ({ steps: [`install ${what}`], apply: apply(objects) }),
  );
}

interface Difference {
  readonly object: KubeObject;
  readonly before: object | undefined;
  readonly after: object;
}

async function compare(api: KubeClient, object: KubeObject): Promise<Difference | undefined> {
  const live = await api.get<KubeObject>(pathOf(object));
  if (!live) return { object, before: undefined, after: object };
  const applied = await api.send<KubeObject>('PATCH', `${pathOf(object)}${APPLY_QUERY}&dryRun=All`, object, APPLY_TYPE);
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

function labelOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`;
}

export function pathOf({ apiVersion, kind, metadata }: KubeObject): string {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
  const namespace = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${namespace}/${plural}/${metadata.name}`;
}
