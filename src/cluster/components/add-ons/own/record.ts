// What the cluster notes of the user's add-ons. Without it, one that has left the inventory could not be found again.
import { FindingsError } from '../../../../core/errors.js';
import { finding } from '../../../../core/findings.js';
import { applyObjects } from '../../../kube-api/apply-objects.js';
import type { Progress } from '../../../hosts/wait.js';
import type { KubeClient } from '../../../kube-api/client.js';
import { keyOf } from '../../../spec/objects/identity.js';
import { isMapping } from '../../../spec/objects/manifest.js';
import type { ConfigMap, KubeObject } from '../../../spec/objects/types.js';

/** Not that of tsprov's own objects, whose pruning goes by manager and name. */
export const OWN_MANAGER = 'tsprov-add-ons';

const [NAMESPACE, NAME] = ['kube-system', 'tsprov-add-ons'];
export const RECORD_PATH = `/api/v1/namespaces/${NAMESPACE}/configmaps/${NAME}`;
const FORMAT = 1;

/** An add-on is `ready` once its hooks have run and its workloads have started. */
export type Stage = 'install' | 'upgrade' | 'ready';

interface Stored {
  readonly format: number;
  readonly stages: Readonly<Record<string, Stage>>;
  readonly created: readonly (readonly [apiVersion: string, kind: string, namespace: string, name: string])[];
}

function parseStored(text: string = ''): Stored | undefined {
  try {
    const stored = JSON.parse(text) as Stored;
    const isRow = (row: readonly unknown[]): boolean =>
      row.length === 4 && row.every((part) => typeof part === 'string');
    return stored.format === FORMAT && isMapping(stored.stages) && stored.created.every(isRow) ? stored : undefined;
  } catch {
    return undefined;
  }
}

export class AddOnRecord {
  /** By label. */
  readonly stages = new Map<string, Stage>();
  /** By key: the objects that were not there before tsprov applied them. Each is noted before it is made. */
  readonly created = new Map<string, KubeObject>();

  static async read(api: KubeClient): Promise<AddOnRecord> {
    const [record, configMap] = [new AddOnRecord(), await api.get<ConfigMap>(RECORD_PATH)];
    if (!configMap) return record;
    const stored = parseStored(configMap.data?.record);
    if (!stored) {
      const message = `the ConfigMap ${NAMESPACE}/${NAME} is damaged, or a newer tsprov wrote it`;
      const fix = 'Use a newer tsprov, or delete it: the add-ons then keep running, but tsprov will not remove them.';
      throw new FindingsError([finding({ code: 'input-invalid', message, fix })]);
    }
    for (const [label, stage] of Object.entries(stored.stages)) record.stages.set(label, stage);
    for (const [apiVersion, kind, namespace, name] of stored.created)
      record.note({ apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } });
    return record;
  }

  note(object: KubeObject): void {
    this.created.set(keyOf(object), object);
  }

  async save(progress: Progress, api: KubeClient): Promise<void> {
    if (this.stages.size + this.created.size === 0) return api.delete(RECORD_PATH);
    const created: Stored['created'] = Array.from(this.created.values(), ({ apiVersion, kind, metadata }) => [
      apiVersion,
      kind,
      metadata.namespace ?? '',
      metadata.name,
    ]);
    const data = { record: JSON.stringify({ format: FORMAT, stages: Object.fromEntries(this.stages), created }) };
    const metadata = { name: NAME, namespace: NAMESPACE };
    await applyObjects(progress, api, [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data }], OWN_MANAGER);
  }
}
