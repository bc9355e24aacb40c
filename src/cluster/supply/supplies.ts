import { InputError } from '../../core/errors.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import type { SurveyedHost } from '../hosts/cluster.js';
import type { Survey } from '../hosts/survey.js';
import { isStated, variablesOfHost, type VariablesOf } from '../spec/defaults.js';
import { CNI_BIN_DIR } from '../spec/layout.js';
import { chosen, type HostSpec } from '../spec/spec.js';
import { artifactFor, type Architecture, type Artifact, type ArtifactName } from '../spec/versions/catalog.js';
import { RELEASES } from '../spec/versions/releases.js';
import { keepsProgram } from './adopted-programs.js';
import {
  imageArchives,
  isControlPlaneArchive,
  isEtcdArchive,
  isOfOtherRelease,
  type ImageArchive,
} from './artifacts/images.js';
import { hasPrograms, missingPrograms, type WantedFile } from './artifacts/push.js';
import type { ArtifactFile, ArtifactStore } from './artifacts/store.js';
import type { Bundle } from './bundle/bundle.js';

export const PROGRAM_ARTIFACTS = [
  'etcd',
  'containerd',
  'runc',
  'cni',
  'kubelet',
  'kubeadm',
  'kubectl',
  'crictl',
  'helm',
] as const;
export type ProgramArtifact = (typeof PROGRAM_ARTIFACTS)[number];

const ARCHITECTURES: Readonly<Record<string, Architecture>> = { x86_64: 'amd64', aarch64: 'arm64', arm64: 'arm64' };

export const MACHINES: Readonly<Record<Architecture, string>> = { amd64: 'x86_64', arm64: 'aarch64' };

/** As much of a host as decides which builds it gets. */
export type SuppliedHost = HostSpec & { readonly survey: Pick<Survey, 'machine' | 'glibc'> };

export function architectureOf(machine: string): Architecture | undefined {
  return ARCHITECTURES[machine];
}

export function programsOf({ isEtcd, isNode, isControlPlane, tools = [] }: HostSpec): ProgramArtifact[] {
  const needs = {
    etcd: isEtcd,
    kubeadm: isControlPlane,
    kubectl: isControlPlane,
    crictl: tools.includes('crictl'),
    helm: tools.includes('helm'),
  };
  return PROGRAM_ARTIFACTS.filter((name) => (name in needs ? needs[name as keyof typeof needs] : isNode));
}

export function folderOf(name: ProgramArtifact, { settings }: HostSpec): string {
  return name === 'cni' ? CNI_BIN_DIR : settings.bin_dir;
}

/** The artifact as the host's variables choose it. Kubespray's URL overrides refer to its defaults, so they are offered. */
export function chooseArtifact(
  name: ArtifactName,
  variablesOf: VariablesOf,
  { name: hostName, defaults = new Map() }: Pick<HostSpec, 'name' | 'defaults'>,
  platform: { architecture: Architecture; glibc?: string | undefined },
): Artifact {
  const extras = toDict({
    image_arch: platform.architecture,
    host_architecture: platform.architecture,
    ansible_system: 'Linux',
  });
  const variables = variablesOfHost(variablesOf, { name: hostName, defaults: new Map([...extras, ...defaults]) });
  let lastRead = '';
  try {
    return artifactFor(name, platform, (variable) => variables.get((lastRead = variable)));
  } catch (error) {
    if (!(error instanceof InputError) || error.position) throw error;
    throw new InputError(error.message, { fix: error.fix, code: error.code, position: variables.origin(lastRead) });
  }
}

/** What each host has to be given. Preflight asks first, which fetches it; the roles then get the same answers. */
export class Supplies {
  /** By server: the hosts that could not fetch from it, and do not try again in this run. */
  readonly failedServers = new Map<string, Set<string>>();
  private readonly missing = new Map<string, Promise<(ArtifactFile & WantedFile)[]>>();
  private readonly archives = new Map<string, Promise<ImageArchive[]>>();

  constructor(
    readonly store: ArtifactStore,
    readonly variablesOf: VariablesOf,
    /** The store's source, which has the images too. */
    readonly bundle?: Bundle,
  ) {}

  artifact(name: ArtifactName, host: SuppliedHost): Artifact {
    const { machine, glibc } = host.survey;
    return chooseArtifact(name, this.variablesOf, host, { architecture: architectureOf(machine)!, glibc });
  }

  missingPrograms(name: ProgramArtifact, host: SurveyedHost): Promise<(ArtifactFile & WantedFile)[]> {
    const key = `${name} ${host.name}`;
    if (!this.missing.has(key)) this.missing.set(key, this.findMissing(name, host));
    return this.missing.get(key)!;
  }

  noteInstalled(name: ProgramArtifact, host: SurveyedHost): void {
    this.missing.set(`${name} ${host.name}`, Promise.resolve([]));
  }

  private async findMissing(name: ProgramArtifact, host: SurveyedHost): Promise<(ArtifactFile & WantedFile)[]> {
    const artifact = this.artifact(name, host);
    if (keepsProgram(host, name, artifact.version)) return [];
    const folder = folderOf(name, host);
    const origin = this.acceptedOrigin(artifact, host);
    if (origin !== undefined && (await hasPrograms(host.remote, origin, folder))) return [];
    return missingPrograms(host.remote, this.store, artifact, folder);
  }

  /** Where the inventory says nothing of a program, the build that the host has will do, whoever made it. */
  private acceptedOrigin({ name, version }: Artifact, { name: hostName, survey }: SurveyedHost): string | undefined {
    const { version: variable, url, checksum } = RELEASES[name].variables;
    const choices = [variable, url, checksum, ...(name === 'containerd' ? ['containerd_static_binary'] : [])];
    if (choices.some((choice) => isStated(this.variablesOf, hostName, choice))) return undefined;
    return (survey.versions[variable] ?? version) === version ? survey.origins[name] : undefined;
  }

  /** Of a program that is replaced only at the host's turn to restart, if the host is set up with it. */
  installedVersion(name: ProgramArtifact, { survey: { installed, versions } }: SurveyedHost): string | undefined {
    const isSetUp =
      name === 'etcd' ? installed.etcd : (name === 'kubelet' || name === 'containerd') && installed.kubelet;
    return isSetUp ? versions[RELEASES[name].variables.version] : undefined;
  }

  isOtherVersion(name: ProgramArtifact, host: SurveyedHost): boolean {
    const running = this.installedVersion(name, host);
    return running !== undefined && running !== this.artifact(name, host).version;
  }

  /** By host: the version that it is yet to get. A private build may call itself otherwise, so the sums decide too. */
  async upgrades(name: ProgramArtifact, hosts: readonly SurveyedHost[]): Promise<Map<string, string>> {
    const differing = chosen(hosts).filter((host) => this.isOtherVersion(name, host));
    const missing = await Promise.all(differing.map((host) => this.missingPrograms(name, host)));
    const due = differing.filter((_, index) => missing[index]!.length > 0);
    return new Map(due.map((host) => [host.name, this.artifact(name, host).version]));
  }

  async imageArchives(host: SuppliedHost): Promise<ImageArchive[]> {
    const archives = await (this.bundle?.imageArchives(architectureOf(host.survey.machine)!) ?? this.ownArchives(host));
    const { version } = this.artifact('kubelet', host);
    const runsEtcdPod = host.isEtcd && host.kubeadmCertDir !== undefined;
    return archives
      .filter((archive) => runsEtcdPod || !isEtcdArchive(archive))
      .filter(
        (archive) => !isOfOtherRelease(archive, version) && (host.isControlPlane || !isControlPlaneArchive(archive)),
      );
  }

  ownArchives(host: HostSpec): Promise<ImageArchive[]> {
    const value = variablesOfHost(this.variablesOf, host).get('tsprov_image_archives') ?? [];
    const locations = (Array.isArray(value) ? value : [value]).map(pyStr);
    const key = locations.join('\n');
    if (!this.archives.has(key)) this.archives.set(key, imageArchives(locations));
    return this.archives.get(key)!;
  }
}
