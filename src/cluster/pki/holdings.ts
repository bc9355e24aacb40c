import { FindingsError } from '../../core/errors.js';
import type { ClusterHost } from '../hosts/cluster.js';
import { readFiles } from '../hosts/read.js';
import { rotationFile } from '../spec/layout.js';
import { subjectNamed } from '../spec/subjects.js';
import { decideAuthority, type AuthorityCopy, type FoundAuthority } from './authority.js';
import type { Leaf, TrustDomain } from './credentials.js';
import { decideDuringRotation, rotationAmong } from './rotation.js';

/** One host's share of a trust domain, as found. */
export interface Holding {
  readonly host: ClusterHost;
  readonly isSigner: boolean;
  readonly files: ReadonlyMap<string, string>;
  readonly leaves: readonly Leaf[];
}

export async function readHoldings(domain: TrustDomain): Promise<Holding[]> {
  const leavesByHost = new Map(domain.trusters.map((host) => [host, [] as Leaf[]]));
  for (const leaf of domain.leaves) leavesByHost.get(leaf.host)!.push(leaf);
  const ofSigners = [domain.paths.key, rotationFile(domain), domain.signerAlone ?? []].flat();
  return Promise.all(
    Array.from(leavesByHost, async ([host, leaves]) => {
      const isSigner = domain.signers.includes(host);
      const paths = [domain.paths.certificate, ...(isSigner ? ofSigners : [])];
      const files = await readFiles(host.remote, [...paths, ...leaves.flatMap(({ storage }) => storage.paths)]);
      return { host, isSigner, files, leaves };
    }),
  );
}

export function copiesOf({ paths }: TrustDomain, holdings: readonly Holding[]): AuthorityCopy[] {
  return holdings.map(({ host, files }) => ({
    host: host.name,
    certificate: files.get(paths.certificate),
    key: files.get(paths.key),
  }));
}

/** The CA that the hosts agree on, or undefined where one may be created. Throws otherwise. */
export async function findAuthority(
  domain: TrustDomain,
  holdings: readonly Holding[],
  { mayHaveExpired = false } = {},
): Promise<FoundAuthority | undefined> {
  const copies = copiesOf(domain, holdings);
  const question = {
    label: domain.label,
    subject: subjectNamed(domain.name),
    path: domain.paths.certificate,
    copies,
    dependants: [],
    mayHaveExpired,
  };
  const rotation = rotationAmong(domain, holdings);
  let decision = rotation ? decideDuringRotation(rotation, question) : decideAuthority(question);
  if (decision.kind === 'create') decision = decideAuthority({ ...question, dependants: await domain.dependants() });
  if (decision.kind === 'refuse') throw new FindingsError([decision.finding]);
  return decision.kind === 'use' ? decision.authority : undefined;
}
