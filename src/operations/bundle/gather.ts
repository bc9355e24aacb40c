// Fetches what a bundle has to hold. No host is asked, so each is taken to have each of the chosen processors.
import PQueue from 'p-queue';
import { FindingsError, findingsOf } from '../../core/errors.js';
import { hasErrors, type Finding } from '../../core/findings.js';
import { ownAddOns } from '../../cluster/components/add-ons/own/render.js';
import { neededImages } from '../../cluster/components/images.js';
import { enabledAddOns } from '../../cluster/spec/add-ons/index.js';
import { withHosts, type ClusterSpec } from '../../cluster/spec/spec.js';
import type { Architecture, Artifact, ArtifactName } from '../../cluster/spec/versions/catalog.js';
import type { StoreOptions } from '../../cluster/supply/artifacts/store.js';
import { Packer } from '../../cluster/supply/bundle/packer.js';
import { OwnFiles } from '../../cluster/supply/own/files.js';
import { controllerHelm } from '../../cluster/supply/own/helm.js';
import { pullImage } from '../../cluster/supply/registry/pull.js';
import { parseImages } from '../../cluster/supply/registry/reference.js';
import { MACHINES, programsOf, type SuppliedHost, type Supplies } from '../../cluster/supply/supplies.js';

export interface BundleRequest {
  readonly spec: ClusterSpec;
  readonly supplies: Supplies;
  readonly architectures: readonly Architecture[];
  /** Beside those that the cluster needs. */
  readonly images: readonly string[];
}

const PARALLEL_TRANSFERS = 4;
/** Newer than any build asks for. */
const NEW_GLIBC = '99';

function sharedArtifacts({ settings }: ClusterSpec): ArtifactName[] {
  const networks = (['calico', 'flannel', 'cilium'] as const).filter((name) => name === settings.kube_network_plugin);
  // For whichever machine renders the charts.
  const helm = settings.tsprov_charts.length > 0 ? (['helm'] as const) : [];
  return [...networks, ...enabledAddOns(settings), ...helm];
}

class Gathering {
  readonly packer = new Packer();
  readonly findings: Finding[] = [];
  private readonly queue = new PQueue({ concurrency: PARALLEL_TRANSFERS });
  private readonly supplies: Supplies;

  constructor(
    private readonly request: BundleRequest,
    private readonly options: StoreOptions,
  ) {
    this.supplies = request.supplies;
  }

  async add(architecture: Architecture): Promise<void> {
    const { spec } = this.request;
    const survey = { machine: MACHINES[architecture], glibc: NEW_GLIBC };
    const cluster = withHosts(
      spec,
      spec.hosts.map((host) => ({ ...host, survey })),
    );
    await this.addFiles(cluster);
    await this.addImages(cluster, architecture).catch((error: unknown) => this.findings.push(...findingsOf(error)));
  }

  async addOwnFiles(): Promise<void> {
    const { spec, supplies } = this.request;
    const [own, addOns] = [new OwnFiles(spec, supplies), await ownAddOns(spec, supplies)];
    for (const found of addOns.flatMap(({ files }) => files))
      await this.packer.addArtifact(found.file, await own.packed(found));
    const helm = spec.settings.tsprov_charts.length > 0 && controllerHelm(spec, supplies);
    if (helm) await this.addBuilds([helm]);
  }

  private problemsOf(work: () => Promise<unknown>): Promise<readonly Finding[]> {
    return this.queue.add(() => work().then(() => [], findingsOf));
  }

  private async addFiles(cluster: ClusterSpec<SuppliedHost>): Promise<void> {
    const wanted = new Map<string, Artifact[]>();
    const want = (name: ArtifactName, host: SuppliedHost): void => {
      const onOldSystem = { ...host, survey: { ...host.survey, glibc: undefined } };
      const builds = [host, onOldSystem].map((each) => this.supplies.artifact(name, each));
      wanted.set(JSON.stringify(builds), builds[0]!.fileName === builds[1]!.fileName ? [builds[0]!] : builds);
    };
    for (const host of cluster.hosts) for (const name of programsOf(host)) want(name, host);
    for (const name of sharedArtifacts(cluster)) want(name, cluster.controlPlanes[0]!);
    await Promise.all([...wanted.values()].map((builds) => this.addBuilds(builds)));
  }

  /** A host's C library picks between containerd's two builds. A mirror may have only one, which may well be enough. */
  private async addBuilds(builds: readonly Artifact[]): Promise<void> {
    const problems: (readonly Finding[])[] = [];
    for (const build of builds) {
      // The inventory's own checksum stands for both, so the file that has it serves as both.
      const served = builds.filter((other) => other === build || (build.sha256 && other.sha256 === build.sha256));
      const found = await this.problemsOf(async () => {
        const path = await this.supplies.store.fetch(build);
        for (const each of served) await this.packer.addArtifact(each, path);
      });
      if (found.length === 0 && served.length === builds.length) return;
      problems.push(found);
    }
    if (problems.every(hasErrors)) return void this.findings.push(...problems[0]!);
    const fix = 'The other build is in the bundle. Preflight will name a host that needs this one.';
    this.findings.push(...problems.flat().map((found): Finding => ({ ...found, severity: 'warning', fix })));
  }

  private async addImages(cluster: ClusterSpec<SuppliedHost>, architecture: Architecture): Promise<void> {
    const archives = new Set(
      (await Promise.all(cluster.nodes.map((host) => this.supplies.imageArchives(host)))).flat(),
    );
    for (const archive of archives) await this.packer.addArchive(archive);
    const archived = [...archives].flatMap(({ images }) => images.map(({ name }) => name));
    const wanted = parseImages([...(await neededImages(cluster, this.supplies)), ...this.request.images]);
    const { settings } = cluster.controlPlanes[0]!;
    const pulls = wanted
      .filter(({ name }) => !archived.includes(name))
      .map((image) =>
        this.problemsOf(async () =>
          this.packer.addImage(await pullImage(image, architecture, settings, this.options), architecture),
        ),
      );
    this.findings.push(...(await Promise.all(pulls)).flat());
  }
}

/** Throws with everything that cannot be had. */
export async function gather(
  request: BundleRequest,
  options: StoreOptions,
): Promise<{ packer: Packer; warnings: readonly Finding[] }> {
  // A wrong name is refused before the first download.
  parseImages(request.images);
  const gathering = new Gathering(request, options);
  await gathering.addOwnFiles();
  for (const architecture of request.architectures) await gathering.add(architecture);
  if (hasErrors(gathering.findings)) throw new FindingsError(gathering.findings);
  return { packer: gathering.packer, warnings: gathering.findings };
}
