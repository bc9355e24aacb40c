// The user's own add-ons: manifests and Helm charts.
import { setting } from '../declare.js';
import * as kind from '../kinds.js';
import { items, record, secret } from '../records.js';

interface Entry {
  /** Of the objects that name none. */
  readonly namespace?: string;
  readonly checksum?: string;
  /** Those that no pod template names, for a bundle. */
  readonly images?: readonly string[];
}

export interface ManifestEntry extends Entry {
  readonly path?: string;
  readonly url?: string;
  readonly before_charts?: boolean;
}

export interface ChartEntry extends Entry {
  readonly name: string;
  readonly chart: string;
  readonly repo?: string;
  readonly version?: string;
  readonly values?: kind.JsonObject;
  readonly api_versions?: readonly string[];
}

export function chartOrigin({ chart, repo }: ChartEntry): 'repository' | 'url' | 'path' {
  if (repo !== undefined || chart.startsWith('oci://')) return 'repository';
  return chart.includes('://') ? 'url' : 'path';
}

function such<T>(base: kind.Kind<T>, isValid: (parsed: T) => boolean, expected = base.expected): kind.Kind<T> {
  return {
    ...base,
    expected,
    parse(value) {
      const parsed = base.parse(value);
      return parsed !== undefined && isValid(parsed) ? parsed : undefined;
    },
  };
}

/** A template gives an empty text for a file of values that has only comments. */
const chartValues: kind.Kind<kind.JsonObject> = {
  ...kind.mapping,
  parse: (value) => (value === '' ? {} : kind.mapping.parse(value)),
};

const isUrl = (text: string): boolean => /^(https?|file):\/\//.test(text) && URL.canParse(text);
const url = secret(such(kind.text, isUrl, 'a URL that starts with https://, http:// or file:///'));
const path = kind.matching(/^(?!\w+:\/\/)\P{Cc}+$/u, 'the path of a file or a folder');
const sum = kind.matching(/^(sha256:)?[0-9a-f]{64}$/i, 'sha256: and the 64 digits that sha256sum prints');
const name = kind.matching(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'a name of small letters, digits and dashes');
const shared = {
  namespace: name,
  checksum: { ...sum, parse: (value) => sum.parse(value)?.slice(-64).toLowerCase() } satisfies kind.Kind<string>,
  images: kind.listOf(kind.matching(/^\w[\w.:/@-]*$/, 'the name of an image')),
};

const manifestRecord = such<ManifestEntry>(
  record({}, { path, url, before_charts: kind.flag, ...shared }),
  (entry) =>
    (entry.path === undefined) !== (entry.url === undefined) &&
    (entry.url === undefined) === (entry.checksum === undefined),
  'a path, a mapping with path, or a mapping with url and checksum',
);

const manifest = secret<ManifestEntry>({
  ...manifestRecord,
  parse: (value) => manifestRecord.parse(typeof value === 'string' ? new Map([['path', value]]) : value),
});

function isPinned(entry: ChartEntry): boolean {
  const origin = chartOrigin(entry);
  if (origin === 'repository') return entry.version !== undefined;
  return origin === 'path' ? entry.checksum === undefined : isUrl(entry.chart) && entry.checksum !== undefined;
}

const chart = secret(
  such<ChartEntry>(
    record(
      { name, chart: kind.matching(/^(?!-)\P{Cc}+$/u, "a chart's name, URL or path") },
      {
        repo: url,
        version: kind.matching(/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, 'one version with three parts, such as 1.2.3'),
        values: secret(chartValues),
        api_versions: kind.listOf(kind.matching(/^\w[\w./-]*$/, 'GROUP/VERSION or GROUP/VERSION/KIND')),
        ...shared,
      },
    ),
    isPinned,
    'a mapping with name and chart, which has version for a chart from a repo or oci://, checksum for a URL, and no checksum for a path',
  ),
);

export const ownAddOnVariables = {
  tsprov_manifests: setting(items(manifest), [], 'Your [manifests](add-ons.md#manifests): files, folders or URLs'),
  tsprov_charts: setting(items(chart), [], 'Your [Helm charts](add-ons.md#charts)'),
};
