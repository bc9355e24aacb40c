import { createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import { chosen } from '../../spec/spec.js';
import type { Architecture, Download } from '../../spec/versions/catalog.js';
import type { ImageArchive } from '../artifacts/image-archives.js';
import type { ArtifactSource } from '../artifacts/store.js';
import { streamSha256 } from '../artifacts/sums.js';
import { parseImages } from '../registry/reference.js';
import { architectureOf, type SuppliedHost } from '../supplies.js';
import { FORMAT, identityOf, INDEX_NAME, isIndex, labelOf, memberName } from './format.js';
import type { ArchiveEntry, ArtifactEntry, BundleIndex } from './format.js';
import { memberContent, tarMembers, type TarMember } from './tar-format.js';

const MAX_INDEX_BYTES = 16 << 20;
const KNOWN_PATH = /^(bundle\.json|files\/([0-9a-f]{64})?|)$/;

interface Contents {
  readonly index: BundleIndex;
  readonly members: ReadonlyMap<string, TarMember>;
}

/** A bundle, read where it lies. It is never unpacked, so no name in it becomes a path. */
export class Bundle implements ArtifactSource {
  readonly path: string;
  private contents: Promise<Contents> | undefined;

  constructor(path: string) {
    this.path = resolve(path);
  }

  async index(): Promise<BundleIndex> {
    return (await this.open()).index;
  }

  async sumOf(artifact: Download): Promise<string> {
    return (await this.entryOf(artifact)).sha256;
  }

  async copy(artifact: Download, destination: string): Promise<void> {
    const entry = await this.entryOf(artifact);
    await pipeline(memberContent(this.path, await this.verified(entry)).read(), createWriteStream(destination));
  }

  async imageArchives(architecture: Architecture): Promise<ImageArchive[]> {
    const { archives } = await this.index();
    const fitting = archives.filter((entry) => (entry.architecture ?? architecture) === architecture);
    return Promise.all(
      fitting.map(async (entry) => {
        const { start, size } = await this.memberOf(entry);
        return { name: entry.name, path: this.path, start, size, images: entry.images };
      }),
    );
  }

  /** Reads it all, and names each file that does not match its sum. */
  async damage(signal?: AbortSignal): Promise<Finding[]> {
    const { artifacts, archives } = await this.index();
    const found: Finding[] = [];
    for (const entry of [...artifacts, ...archives]) {
      signal?.throwIfAborted();
      await this.verified(entry).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        found.push(error.toFinding());
      });
    }
    return found;
  }

  /** Names each of the images that it cannot give to one of the nodes. */
  async lackingImages(wanted: readonly string[], nodes: readonly SuppliedHost[]): Promise<Finding[]> {
    const architectures = new Set(chosen(nodes).flatMap(({ survey }) => architectureOf(survey.machine) ?? []));
    const lacking = [...architectures].map(async (architecture) => {
      const held = (await this.imageArchives(architecture)).flatMap(({ images }) => images.map(({ name }) => name));
      return parseImages(wanted)
        .filter(({ name }) => !held.includes(name))
        .map(({ name }) => this.lacks(`the image ${name} for ${architecture}`).toFinding());
    });
    return (await Promise.all(lacking)).flat();
  }

  private lacks(what: string): InputError {
    const fix =
      'Make it again with `tsprov bundle`, with the --arch and --image that it needs. For a running cluster, first put the versions that `tsprov status` lists in the inventory.';
    return new InputError(`the bundle lacks ${what}`, {
      position: { file: this.path },
      code: 'bundle-incomplete',
      fix,
    });
  }

  private unusable(problem: string, fix = 'Copy it again, or make it again with `tsprov bundle`.'): InputError {
    return new InputError(`the bundle ${problem}`, { position: { file: this.path }, code: 'bundle-unusable', fix });
  }

  private async entryOf(artifact: Download): Promise<ArtifactEntry> {
    const label = labelOf(identityOf(artifact));
    const { artifacts } = await this.index();
    const builds = artifacts.filter((entry) => labelOf(entry) === label);
    // A file that the inventory names by its sum may be listed under any version.
    const entry =
      artifact.sha256 === undefined ? builds[0] : artifacts.find(({ sha256 }) => sha256 === artifact.sha256);
    if (entry) return entry;
    throw this.lacks(builds[0] ? `${label} with SHA-256 ${artifact.sha256}; its own has ${builds[0].sha256}` : label);
  }

  private async memberOf(entry: ArtifactEntry | ArchiveEntry): Promise<TarMember> {
    const member = (await this.open()).members.get(memberName(entry));
    if (member) return member;
    throw this.unusable(`is damaged or cut short: ${labelOf(entry)} is not in it`);
  }

  private async verified(entry: ArtifactEntry | ArchiveEntry): Promise<TarMember> {
    const member = await this.memberOf(entry);
    if ((await streamSha256(memberContent(this.path, member).read())) === entry.sha256) return member;
    throw this.unusable(`is damaged: ${labelOf(entry)} does not match its SHA-256`);
  }

  private open(): Promise<Contents> {
    this.contents ??= this.read().catch((error: unknown) => {
      if (error instanceof InputError) throw error;
      throw this.unusable(
        `cannot be read: ${messageOf(error)}`,
        'Name a file that `tsprov bundle` made, as it made it.',
      );
    });
    return this.contents;
  }

  private async read(): Promise<Contents> {
    const members = new Map<string, TarMember>();
    for await (const member of tarMembers(this.path)) members.set(member.name.replace(/^\.\//, ''), member);
    const listing = members.get(INDEX_NAME);
    if (!listing) throw new Error(`it is not a plain tar file with a ${INDEX_NAME}`);
    if (listing.size > MAX_INDEX_BYTES) throw new Error(`its ${INDEX_NAME} has over ${MAX_INDEX_BYTES >> 20} MiB`);
    const index = {
      ...((await json(Readable.from(memberContent(this.path, listing).read()))) as Partial<BundleIndex>),
    };
    if (Number(index.format) > FORMAT)
      throw this.unusable(`has format ${index.format}, and this tsprov reads up to ${FORMAT}`, 'Use a newer tsprov.');
    for (const [name, { type }] of members) {
      if (type === 'other' || !KNOWN_PATH.test(name))
        throw this.unusable(`holds a path or a link that no bundle has: ${JSON.stringify(name)}`);
    }
    if (!isIndex(index)) throw this.unusable(`is damaged: its ${INDEX_NAME} is not a list of files with their sums`);
    return { index, members };
  }
}
