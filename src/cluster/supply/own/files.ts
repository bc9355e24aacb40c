// Where the user's manifests and charts come from: the controller, a server, or the bundle.
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../../core/errors.js';
import { expandHome, isFolder, listFolder } from '../../../core/local-paths.js';
import { pyStr } from '../../../values/text.js';
import { variablesOfHost } from '../../spec/defaults.js';
import { chartOrigin, type ChartEntry, type ManifestEntry } from '../../spec/features/own-add-ons.js';
import type { ClusterSpec } from '../../spec/spec.js';
import type { OwnFile } from '../../spec/versions/catalog.js';
import { displayUrl } from '../artifacts/problems.js';
import type { Supplies } from '../supplies.js';
import { runHelm, type HelmCall } from './helm.js';

export interface FoundFile {
  /** What a bundle lists it as. */
  readonly file: OwnFile;
  readonly path: string;
  /** What a message calls it. */
  readonly shown: string;
}

const MAX_FOLDER_DEPTH = 16;
const LOOPBACK_REGISTRY = /^oci:\/\/(localhost|127(\.\d+){3})[:/]/;

function manifestsUnder(path: string, depth = 0): string[] {
  if (!isFolder(path)) return depth === 0 || /\.(ya?ml|json)$/i.test(path) ? [path] : [];
  if (depth > MAX_FOLDER_DEPTH)
    throw new InputError(`${path} is more than ${MAX_FOLDER_DEPTH} folders deep`, {
      fix: 'Remove the link that leads in a circle.',
    });
  const names = listFolder(path).filter((name) => !name.startsWith('.'));
  return names.flatMap((name) => manifestsUnder(join(path, name), depth + 1));
}

export class OwnFiles {
  constructor(
    private readonly spec: ClusterSpec,
    private readonly supplies: Supplies,
  ) {}

  /** The same wherever the inventory lies. */
  nameOf({ path, url }: ManifestEntry): string {
    return url === undefined ? besideInventory(this.spec, this.supplies.variablesOf, path!).name : displayUrl(url);
  }

  async manifest({ path: written, url, checksum }: ManifestEntry): Promise<FoundFile[]> {
    if (url !== undefined) return [await this.download('manifest', url, checksum!)];
    const { path, name } = besideInventory(this.spec, this.supplies.variablesOf, written!);
    if (!existsSync(path)) return this.fromBundle('manifest', path, name);
    const paths = manifestsUnder(path).sort();
    return paths.map((each) => local('manifest', name, relative(path, each) || basename(each), each));
  }

  /** A packed chart, or a folder. */
  async chart(entry: ChartEntry): Promise<FoundFile> {
    const origin = chartOrigin(entry);
    if (origin === 'repository') return this.pull(entry);
    if (origin === 'url') return this.download('chart', entry.chart, entry.checksum!);
    const { path, name } = besideInventory(this.spec, this.supplies.variablesOf, entry.chart);
    return existsSync(path)
      ? local('chart', name, basename(path), path)
      : (await this.fromBundle('chart', path, name))[0]!;
  }

  /** The path of one file that holds it. */
  async packed({ path }: FoundFile): Promise<string> {
    if (!isFolder(path)) return path;
    const failure = { code: 'input-invalid', message: `Helm could not pack ${path}`, fix: 'Mend the chart.' } as const;
    return this.madeByHelm(pathToFileURL(path).href, { words: ['package', path], failure });
  }

  private async fetch(file: OwnFile, shown: string): Promise<FoundFile> {
    return { file, shown, path: await this.supplies.store.fetch(file) };
  }

  private download(name: OwnFile['name'], url: string, sha256: string): Promise<FoundFile> {
    const fileName = basename(new URL(url).pathname);
    return this.fetch(
      { name, version: sha256.slice(0, 12), architecture: null, fileName, url, sha256 },
      displayUrl(url),
    );
  }

  private async fromBundle(kind: OwnFile['name'], path: string, name: string): Promise<FoundFile[]> {
    const { artifacts = [] } = (await this.supplies.bundle?.index()) ?? {};
    const held = artifacts.filter((entry) => entry.name === kind && entry.version === name);
    if (held.length === 0)
      throw new InputError(`there is no ${kind} at ${path}`, {
        fix: "Check the path. A relative one starts at the inventory's folder.",
      });
    const files = held.toSorted((left, right) => (left.fileName < right.fileName ? -1 : 1));
    return Promise.all(
      files.map(({ fileName, sha256 }) =>
        this.fetch({ ...local(kind, name, fileName, path).file, sha256 }, `${name} (${fileName})`),
      ),
    );
  }

  private async pull({ name, namespace = 'default', chart, repo, version, checksum }: ChartEntry): Promise<FoundFile> {
    const url = `${repo === undefined ? '' : `${repo}/`}${chart}#${version}`;
    const fileName = `${namespace}/${name}/${basename(chart)}.tgz`;
    const file = { name: 'chart', version: version!, architecture: null, fileName, url, sha256: checksum } as const;
    if (this.supplies.bundle) return this.fetch(file, chart);
    const source = repo === undefined ? (LOOPBACK_REGISTRY.test(chart) ? ['--plain-http'] : []) : [`--repo=${repo}`];
    const failure = {
      code: 'artifact-unavailable',
      message: `Helm could not fetch version ${version} of the chart ${chart}`,
      fix: "Check its chart, repo and version in tsprov_charts, and this machine's network or https_proxy.",
    } as const;
    const words = ['pull', chart, `--version=${version}`, ...source];
    const path = await this.madeByHelm(`${url} ${checksum}`, { words, failure });
    if (checksum === undefined) return { file, path, shown: chart };
    return this.fetch({ ...file, url: pathToFileURL(path).href }, chart).catch(async (error: unknown) => {
      await rm(path, { force: true });
      throw error;
    });
  }

  private madeByHelm(url: string, call: HelmCall): Promise<string> {
    return this.supplies.store.keep(url, async (unfinished) => {
      const scratch = await mkdtemp(`${unfinished}-`);
      try {
        const [words, env] = [[...call.words, '--destination', scratch], { HELM_REPOSITORY_CACHE: scratch }];
        await runHelm(this.spec, this.supplies, { ...call, words, env });
        const made = (await readdir(scratch)).find((name) => name.endsWith('.tgz'));
        await rename(join(scratch, made!), unfinished);
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    });
  }
}

function local(name: OwnFile['name'], version: string, fileName: string, path: string): FoundFile {
  return { file: { name, version, architecture: null, fileName, url: pathToFileURL(path).href }, path, shown: path };
}

/** A path that the inventory states counts from its folder. */
export function besideInventory(
  spec: ClusterSpec,
  variablesOf: Supplies['variablesOf'],
  written: string,
): { path: string; name: string } {
  const variables = variablesOfHost(variablesOf, spec.controlPlanes[0]!);
  const folder = resolve(pyStr(variables.get('inventory_dir') ?? '.'));
  const path = resolve(folder, expandHome(written));
  return { path, name: relative(folder, path) || '.' };
}
