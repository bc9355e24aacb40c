import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import type { Change } from '../change.js';
import { hostNamed, type ClusterHost, type WritableCluster } from '../cluster.js';
import type { UpcomingFile } from '../forecast.js';
import { readFiles } from '../hosts/read.js';
import { writeFiles, type HostFile } from '../hosts/write.js';
import { namesOf } from '../spec/spec.js';
import { allFinished } from '../wait.js';
import { decideAuthority, type FoundAuthority } from './authority.js';
import { createAuthority, issueLeaf, type KeyPair } from './certificates.js';
import { pairFiles, type Leaf, type TrustDomain } from './credentials.js';
import { reasonToIssue } from './inspect.js';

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
  return Promise.all(
    Array.from(leavesByHost, async ([host, leaves]) => {
      const isSigner = domain.signers.includes(host);
      const paths = [domain.paths.certificate, ...(isSigner ? [domain.paths.key] : [])];
      const files = await readFiles(host.remote, [...paths, ...leaves.flatMap(({ storage }) => storage.paths)]);
      return { host, isSigner, files, leaves };
    }),
  );
}

/** The CA that the hosts agree on, or undefined where one may be created. Throws otherwise. */
export async function findAuthority(
  domain: TrustDomain,
  holdings: readonly Holding[],
): Promise<FoundAuthority | undefined> {
  const { label, paths } = domain;
  const copies = holdings.map(({ host, files }) => ({
    host: host.name,
    certificate: files.get(paths.certificate),
    key: files.get(paths.key),
  }));
  const question = { label, path: paths.certificate, copies, dependants: [] };
  let decision = decideAuthority(question);
  if (decision.kind === 'create') decision = decideAuthority({ ...question, dependants: await domain.dependants() });
  if (decision.kind === 'refuse') throw new FindingsError([decision.finding]);
  return decision.kind === 'use' ? decision.authority : undefined;
}

/** Gives every host its CA and its leaves. A leaf is reissued only for a reason that the steps state. */
export async function inspectTrustDomain(domain: TrustDomain): Promise<Change> {
  const holdings = await readHoldings(domain);
  const authority = await findAuthority(domain, holdings);
  const reasons = new Map<Leaf, string>();
  const steps = authority ? [] : [`create the ${domain.label}`];
  const upcoming: UpcomingFile[] = [];
  for (const holding of holdings) {
    const { host, files, leaves } = holding;
    const note = (written: readonly Omit<UpcomingFile, 'host'>[]): number =>
      upcoming.push(...written.map(({ path, content }) => ({ host: host.name, path, content })));
    const lacking = authority ? differing(holding, authorityFiles(domain, holding, authority)) : [];
    steps.push(...lacking.map(({ path }) => `copy ${path} to ${host.name}`));
    note(authority ? lacking : [{ path: domain.paths.certificate }]);
    for (const leaf of leaves) {
      const found = leaf.storage.read(files);
      const reason = reasonToIssue(found, leaf.profile, authority?.certificate);
      if (reason) {
        reasons.set(leaf, reason);
        steps.push(`issue ${leaf.storage.paths[0]} on ${host.name}: ${reason}`);
        note(leaf.storage.paths.map((path) => ({ path })));
      } else {
        const outdated = differing(holding, leaf.storage.write(found as KeyPair, authority!.bundle, false));
        steps.push(...outdated.map(({ path }) => `rewrite ${path} on ${host.name}, keeping its certificate`));
        note(outdated);
      }
    }
  }
  if (authority && !authority.key && reasons.size > 0) throw missingKey(domain, steps);
  return {
    steps,
    files: upcoming,
    apply: (cluster) => distribute(cluster, domain, holdings, authority, new Set(reasons.keys())),
  };
}

type Signer = Pick<FoundAuthority, 'bundle' | 'key'>;

function authorityFiles({ paths }: TrustDomain, { isSigner }: Holding, { bundle, key }: Signer): HostFile[] {
  const files = pairFiles(paths, { certificate: bundle, key: key ?? '' });
  return isSigner && key ? files : files.filter(({ path }) => path !== paths.key);
}

function differing({ files }: Holding, wanted: readonly HostFile[]): HostFile[] {
  return wanted.filter(({ path, content }) => files.get(path) !== content);
}

function missingKey({ label, paths, signers }: TrustDomain, steps: readonly string[]): FindingsError {
  return new FindingsError([
    finding({
      code: 'pki-files-missing',
      hosts: namesOf(signers),
      message: `certificates have to be issued, but no host has the key of the ${label}`,
      evidence: steps,
      fix: `Put ${paths.key} back on one of these hosts, from a backup.`,
    }),
  ]);
}

async function distribute(
  cluster: WritableCluster,
  domain: TrustDomain,
  holdings: readonly Holding[],
  found: Signer | undefined,
  toIssue: ReadonlySet<Leaf>,
): Promise<void> {
  const signer = found ?? (await createOnOneHost(cluster, domain));
  await allFinished(
    holdings.map(async (holding) => {
      const leafFiles = holding.leaves.map(async (leaf) => {
        const isNew = toIssue.has(leaf);
        const pair = isNew
          ? await issueLeaf(leaf.profile, { certificate: signer.bundle, key: signer.key! })
          : (leaf.storage.read(holding.files) as KeyPair);
        return leaf.storage.write(pair, signer.bundle, isNew);
      });
      const wanted = [...authorityFiles(domain, holding, signer), ...(await Promise.all(leafFiles)).flat()];
      await writeFiles(hostNamed(cluster, holding.host.name), differing(holding, wanted));
    }),
  );
}

/** The CA is safe on one host before it signs anything, so that a run which dies leaves the next one its CA. */
async function createOnOneHost(cluster: WritableCluster, domain: TrustDomain): Promise<Signer> {
  const pair = await createAuthority(domain.commonName, domain.days, domain.keyType);
  await writeFiles(hostNamed(cluster, domain.signers[0]!.name), pairFiles(domain.paths, pair));
  return { bundle: pair.certificate, key: pair.key };
}
