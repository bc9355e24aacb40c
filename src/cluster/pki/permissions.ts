// Who may read the keys, and write the certificates. Mending that changes no content, and so restarts nothing.
import { script, sh } from '../../transport/command.js';
import { readAnswer } from '../../transport/probe.js';
import type { Change } from '../hosts/change.js';
import { hostNamed, type ClusterHost } from '../hosts/cluster.js';
import type { Forecast } from '../hosts/forecast.js';
import { parseStat, statusOf, type FileStatus } from '../hosts/stat.js';
import { allFinished } from '../hosts/wait.js';
import { mustRun, type HostFile } from '../hosts/write.js';
import type { KeyAccess } from '../spec/kept.js';
import { rotationFile } from '../spec/layout.js';
import { pairFiles, type TrustDomain } from './credentials.js';

/** A file with the mode that tsprov writes it with. It need not exist. */
export interface GuardedFile {
  readonly host: ClusterHost;
  readonly path: string;
  readonly mode: string;
}

export interface Exposure {
  /** Completes "the file ...". */
  readonly reason: string;
  /** What to set, where it is wrong. */
  readonly mode: string | undefined;
  readonly owner: string | undefined;
}

export interface ExposedFile extends Exposure {
  readonly path: string;
}

const NO_PAIR = { certificate: '', key: '' };
const OF_OWNER_AND_GROUP = 0o770;

export function domainFiles(domain: TrustDomain): GuardedFile[] {
  const on = (host: ClusterHost, files: readonly Omit<HostFile, 'content'>[]): GuardedFile[] =>
    files.flatMap(({ path, link, mode }) => [link ?? [], path].flat().map((each) => ({ host, path: each, mode })));
  const ofSigners = [
    { path: rotationFile(domain), mode: '0600' },
    ...(domain.signerAlone ? [{ path: domain.signerAlone, mode: '0644' }] : []),
  ];
  return [
    ...domain.trusters.flatMap((host) => on(host, pairFiles(domain.paths, NO_PAIR))),
    ...domain.signers.flatMap((host) => on(host, ofSigners)),
    ...domain.leaves.flatMap(({ host, storage }) => on(host, storage.write(NO_PAIR, '', true, new Map()))),
  ];
}

const octal = (mode: number): string => mode.toString(8).padStart(4, '0');

/** A stricter mode is fine. */
export function exposureOf(found: FileStatus, wantedMode: string, access: KeyAccess): Exposure | undefined {
  const isRootOnly = access === 'root';
  const wanted = Number.parseInt(wantedMode, 8);
  const allowed = isRootOnly ? wanted : wanted | OF_OWNER_AND_GROUP;
  const isOpen = (found.mode & 0o777 & ~allowed) !== 0;
  const hasWrongOwner = isRootOnly && !found.isRoots;
  if (!isOpen && !hasWrongOwner) return undefined;
  const reasons = [isOpen && `has mode ${octal(found.mode)}`, hasWrongOwner && `belongs to ${found.owner}`];
  return {
    reason: reasons.filter(Boolean).join(' and '),
    mode: isOpen ? octal(isRootOnly ? wanted : found.mode & allowed) : undefined,
    owner: hasWrongOwner ? 'root:root' : undefined,
  };
}

/** One round trip to each host. */
export async function findExposed(files: readonly GuardedFile[]): Promise<Map<ClusterHost, ExposedFile[]>> {
  const byHost = new Map<ClusterHost, Map<string, string>>();
  for (const { host, path, mode } of files)
    byHost.set(host, (byHost.get(host) ?? new Map<string, string>()).set(path, mode));
  const found = Array.from(byHost, async ([host, modes]) => {
    const output = await readAnswer(host.remote, statusOf('the modes of the keys', sh`${[...modes.keys()]}`));
    const exposed = parseStat(output).flatMap((status) => {
      const exposure = exposureOf(status, modes.get(status.path)!, host.kept.keyAccess);
      return exposure ? { path: status.path, ...exposure } : [];
    });
    return [host, exposed] as const;
  });
  return new Map((await Promise.all(found)).filter(([, exposed]) => exposed.length > 0));
}

export async function inspectPermissions(
  files: readonly GuardedFile[],
  forecast: Forecast | undefined,
): Promise<Change> {
  const staying = files.filter(({ host, path }) => !host.isHeld && !forecast?.among(host.name, [path]).size);
  const found = [...(await findExposed(staying))];
  return {
    steps: found.flatMap(([host, exposed]) =>
      exposed.map(({ path, reason, mode, owner }) => {
        const wanted = [mode && `mode ${mode}`, owner && `the owner ${owner}`].filter(Boolean).join(' and ');
        return `give ${path} on ${host.name} ${wanted}: it ${reason}`;
      }),
    ),
    async apply(cluster) {
      await allFinished(
        found.map(([host, exposed]) => {
          const commands = exposed.flatMap(({ path, mode, owner }) => [
            owner ? sh`chown 0:0 ${path}` : undefined,
            mode ? sh`chmod ${mode} ${path}` : undefined,
          ]);
          return mustRun(hostNamed(cluster, host.name), 'protect its keys', script([sh`set -e`, ...commands]));
        }),
      );
    },
  };
}
