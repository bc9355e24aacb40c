// The inventory's manifests and charts as objects, in the order in which they are applied.
import { isDeepStrictEqual } from 'node:util';
import { findingsOf, FindingsError, InputError } from '../../../../core/errors.js';
import { finding } from '../../../../core/findings.js';
import { decodeText, readFileBytes } from '../../../../core/text-file.js';
import { definedApis } from '../../../kube-api/discovery.js';
import { imagesOf, withBundledImages } from '../../../kube-api/pod-images.js';
import type { ChartEntry, ManifestEntry } from '../../../spec/features/own-add-ons.js';
import { keyOf, labelOf } from '../../../spec/objects/identity.js';
import { parseManifest } from '../../../spec/objects/manifest.js';
import type { KubeObject } from '../../../spec/objects/types.js';
import type { ClusterSpec } from '../../../spec/spec.js';
import { OwnFiles, type FoundFile } from '../../../supply/own/files.js';
import { runHelm } from '../../../supply/own/helm.js';
import type { Supplies } from '../../../supply/supplies.js';
import { isHook, isUnusedHook } from './hooks.js';
import { readyToApply } from './normalize.js';

export interface OwnAddOn {
  /** Such as "the chart shop/web". It is its key in the cluster's record too. */
  readonly label: string;
  readonly source: string | null;
  /** The one that its entry names, which is made if it is missing. */
  readonly namespace: string | undefined;
  /** With a chart's hooks. Each has a namespace, whether or not its kind can. */
  readonly objects: readonly KubeObject[];
  readonly images: readonly string[];
  readonly files: readonly FoundFile[];
  /** Of a chart, which may make other passwords and certificates each time. */
  readonly renderAgain?: () => Promise<KubeObject[]>;
}

/** Their record has to fit in one ConfigMap. */
const MAX_OBJECTS = 4000;

/** A finding without a place of its own gets the variable's. */
function at<T>(source: string | null, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw new FindingsError(findingsOf(error).map((found) => ({ ...found, source: found.source ?? source })));
  });
}

// A run reads each text several times, and a chart's definitions may have megabytes.
const parsedIn = new WeakMap<Supplies, Map<string, readonly KubeObject[]>>();

function objectsIn(
  { settings }: ClusterSpec,
  supplies: Supplies,
  text: string,
  file: string,
  namespace: string = 'default',
): KubeObject[] {
  const parsed = parsedIn.get(supplies) ?? new Map<string, readonly KubeObject[]>();
  if (!parsed.has(text)) parsedIn.set(supplies, parsed.set(text, parseManifest(text, file)));
  const objects = structuredClone(parsed.get(text)!).map((object) => readyToApply(object, namespace));
  return withBundledImages(settings, objects);
}

export function readManifest(spec: ClusterSpec, supplies: Supplies, entry: ManifestEntry): Promise<OwnAddOn> {
  const [own, source] = [new OwnFiles(spec, supplies), spec.source('tsprov_manifests')];
  const read = async (): Promise<OwnAddOn> => {
    const { namespace, images = [] } = entry;
    const [label, files] = [`the manifest ${own.nameOf(entry)}`, await own.manifest(entry)];
    const objects = files.flatMap(({ path, shown }) =>
      objectsIn(spec, supplies, decodeText(readFileBytes(path), shown), shown, namespace),
    );
    if (objects.length === 0)
      throw new InputError(`${label} has no object`, {
        fix: 'Take it out of tsprov_manifests. In a folder, only .yaml, .yml and .json files are read.',
      });
    return { label, source, namespace, images, files, objects };
  };
  return at(source, read());
}

async function renderChart(
  spec: ClusterSpec,
  supplies: Supplies,
  entry: ChartEntry,
  file: FoundFile,
  apis: readonly string[],
): Promise<OwnAddOn> {
  const { name, namespace = 'default', values = {}, images = [], api_versions: stated = [] } = entry;
  const [label, source] = [`the chart ${namespace}/${name}`, spec.source('tsprov_charts')];
  const words = [
    ...['template', name, file.path, `--namespace=${namespace}`, '--values=-', '--include-crds'],
    `--kube-version=${spec.settings.kube_version}`,
    ...[...new Set([...apis, ...stated])].map((api) => `--api-versions=${api}`),
  ];
  const fix =
    'Mend its values in tsprov_charts. If it asks for an API that it does not find, list that in api_versions.';
  const failure = { code: 'input-invalid', message: `Helm could not render ${label}`, fix } as const;
  const renderAgain = async (): Promise<KubeObject[]> => {
    const text = await runHelm(spec, supplies, { words, input: JSON.stringify(values), failure });
    return objectsIn(spec, supplies, text, `helm template ${name}`, namespace).filter((each) => !isUnusedHook(each));
  };
  return { label, source, namespace, images, files: [file], objects: await renderAgain(), renderAgain };
}

/** Two forms of one object would undo each other in every run. */
export function requireAgreement(addOns: readonly OwnAddOn[]): void {
  const seen = new Map<string, { object: KubeObject; label: string }>();
  for (const [index, { label, source, objects }] of addOns.entries()) {
    const refusal = (message: string, fix: string): FindingsError =>
      new FindingsError([finding({ code: 'variable-invalid', message, fix, source })]);
    if (addOns.findIndex((other) => other.label === label) < index)
      throw refusal(`${label} is listed twice`, 'Remove one entry.');
    for (const object of objects.filter((each) => !isHook(each))) {
      const first = seen.get(keyOf(object));
      if (first && !isDeepStrictEqual(first.object, object))
        throw refusal(`${labelOf(object)} is in ${first.label}, and differently in ${label}`, 'Keep only one of them.');
      seen.set(keyOf(object), { object, label });
    }
    if (seen.size > MAX_OBJECTS)
      throw refusal(`with ${label}, the add-ons have more than ${MAX_OBJECTS} objects`, 'Apply some by another tool.');
  }
}

export function hasOwnAddOns({ settings }: ClusterSpec): boolean {
  return settings.tsprov_manifests.length + settings.tsprov_charts.length > 0;
}

/** A chart is told of the APIs that are `served`, and of those that the add-ons before it define. */
export async function ownAddOns(
  spec: ClusterSpec,
  supplies: Supplies,
  served: readonly string[] = [],
): Promise<OwnAddOn[]> {
  const { tsprov_manifests: manifests, tsprov_charts: charts } = spec.settings;
  const [own, source] = [new OwnFiles(spec, supplies), spec.source('tsprov_charts')];
  const [read, files] = await Promise.all([
    Promise.all(manifests.map((entry) => readManifest(spec, supplies, entry))),
    Promise.all(charts.map((entry) => at(source, own.chart(entry)))),
  ]);
  const addOns = read.filter((_, index) => manifests[index]!.before_charts);
  for (const [index, entry] of charts.entries()) {
    const defined = addOns.flatMap(({ objects }) => definedApis(objects));
    addOns.push(await at(source, renderChart(spec, supplies, entry, files[index]!, [...served, ...defined])));
  }
  addOns.push(...read.filter((addOn) => !addOns.includes(addOn)));
  requireAgreement(addOns);
  return addOns;
}

export function ownImages(addOns: readonly OwnAddOn[]): string[] {
  return addOns.flatMap(({ objects, images }) => [...imagesOf(objects), ...images]);
}
