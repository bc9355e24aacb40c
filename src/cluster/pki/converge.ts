import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { parseCertificates } from '../../core/pem.js';
import { onHost, withEffect, type Change, type Step } from '../hosts/change.js';
import { hostNamed, type WritableCluster } from '../hosts/cluster.js';
import type { UpcomingFile } from '../hosts/forecast.js';
import { allFinished } from '../hosts/wait.js';
import { writeFiles, type HostFile } from '../hosts/write.js';
import { chosen, namesOf } from '../spec/spec.js';
import { subjectNamed } from '../spec/subjects.js';
import type { FoundAuthority } from './authority.js';
import { createAuthority, issueLeaf } from './certificates.js';
import { pairFiles, type Leaf, type TrustDomain } from './credentials.js';
import { copiesOf, findAuthority, readHoldings, type Holding } from './holdings.js';
import { planLeaf, type LeafPlan } from './leaf-plan.js';
import { rotationAmong, type Signer } from './rotation.js';
import { readSupplied } from './supplied.js';

/** The hosts' CA. The user's takes its place where they have none, and gives it a key that they have lost. */
async function chooseAuthority(
  domain: TrustDomain,
  holdings: readonly Holding[],
  supplied: FoundAuthority | undefined,
): Promise<FoundAuthority | undefined> {
  if (!supplied || rotationAmong(domain, holdings)) return findAuthority(domain, holdings);
  if (copiesOf(domain, holdings).every(({ certificate }) => parseCertificates(certificate).length === 0))
    return supplied;
  const found = (await findAuthority(domain, holdings))!;
  if (found.certificate.raw.equals(supplied.certificate.raw)) return { ...found, key: found.key ?? supplied.key };
  throw new FindingsError([
    finding({
      code: 'ca-mismatch',
      subject: subjectNamed(domain.name),
      message: `the ${domain.label} in tsprov_pki_dir is not the one that the cluster uses`,
      evidence: [
        `hosts: SHA-256 ${found.certificate.fingerprint256}`,
        `folder: SHA-256 ${supplied.certificate.fingerprint256}`,
      ],
      fix: 'To move the cluster to it, run tsprov certs rotate-ca. Otherwise unset tsprov_pki_dir.',
      source: `${domain.folder}/${domain.supplied.certificate}`,
    }),
  ]);
}

/** Gives every host its CA and its leaves. A leaf is reissued only for a reason that the steps state. */
export async function inspectTrustDomain(domain: TrustDomain, renews: boolean = false): Promise<Change> {
  const supplied = readSupplied(domain);
  const everyHolding = await readHoldings(domain);
  const authority = await chooseAuthority(domain, everyHolding, supplied?.authority);
  const holdings = everyHolding.filter(({ host }) => !host.isHeld);
  const canSign = !authority || authority.key !== undefined;
  const plans = new Map<Leaf, LeafPlan>();
  const steps: Step[] = authority
    ? []
    : [withEffect(`create the ${domain.label}`, 'certificate', `a new ${domain.label}`)];
  const upcoming: UpcomingFile[] = [];
  let rights: Promise<Change | undefined> | undefined;
  for (const holding of holdings) {
    const { host, files, leaves } = holding;
    const note = (written: readonly Omit<UpcomingFile, 'host'>[]): number =>
      upcoming.push(...written.map(({ path, content }) => ({ host: host.name, path, content })));
    const lacking = authority ? differing(holding, authorityFiles(domain, holding, authority)) : [];
    steps.push(...lacking.map(({ path }) => `copy ${path} to ${host.name}`));
    note(authority ? lacking : [{ path: domain.paths.certificate }]);
    for (const leaf of leaves) {
      const question = { leaf, found: leaf.storage.read(files), supplied: supplied?.leaves.get(leaf) };
      const decide = (keepsGroup: boolean): LeafPlan =>
        planLeaf({ ...question, authority: authority?.certificate, canSign, renews, keepsGroup });
      const needsRights = leaf.groupGoes !== undefined && decide(false).kind !== 'keep';
      const plan = decide(needsRights && !(await (rights ??= domain.inspectRightsByName?.())));
      plans.set(leaf, plan);
      if (plan.kind === 'keep') {
        const outdated = differing(holding, leaf.storage.write(plan.pair, authority!.bundle, false, files));
        steps.push(...outdated.map(({ path }) => `rewrite ${path} on ${host.name}, keeping its certificate`));
        note(outdated);
      } else {
        const reason = plan.kind === 'issue' ? plan.reason : `it is ${leaf.supplied.certificate} of tsprov_pki_dir`;
        const step = onHost(`${plan.kind} ${leaf.storage.paths[0]}`, host.name, reason);
        steps.push(withEffect(step, 'certificate', `new ones from the ${domain.label}`, host.name));
        note(leaf.storage.paths.map((path) => ({ path })));
      }
    }
  }
  if (!canSign) requireNothingToSign(domain, plans);
  const first = await rights;
  return {
    steps: [...(first?.steps ?? []), ...steps],
    files: upcoming,
    async apply(cluster) {
      await first?.apply(cluster);
      await distribute(cluster, domain, holdings, authority, plans);
    },
  };
}

function authorityFiles(
  { paths, signerAlone }: TrustDomain,
  { isSigner, files }: Holding,
  { bundle, key }: Signer,
): HostFile[] {
  const pair = pairFiles(paths, { certificate: bundle, key: key ?? '' });
  if (!isSigner || !key) return pair.filter(({ path }) => path !== paths.key);
  const [signer, ...others] = parseCertificates(bundle);
  // Once it is there, the program may have been told to read it.
  const isApart = signerAlone !== undefined && (others.length > 0 || files.has(signerAlone));
  return isApart ? [{ path: signerAlone, content: String(signer), mode: '0644' }, ...pair] : pair;
}

function differing({ files }: Holding, wanted: readonly HostFile[]): HostFile[] {
  return wanted.filter(({ path, content }) => files.get(path) !== content);
}

function requireNothingToSign({ name, label, paths, signers }: TrustDomain, plans: ReadonlyMap<Leaf, LeafPlan>): void {
  const evidence = [...plans].flatMap(([{ host, storage, supplied }, plan]) =>
    plan.kind === 'issue' ? `${storage.paths[0]} on ${host.name} (${supplied.certificate}): ${plan.reason}` : [],
  );
  if (evidence.length === 0) return;
  throw new FindingsError([
    finding({
      code: 'pki-files-missing',
      subject: subjectNamed(name),
      hosts: namesOf(signers),
      message: `certificates have to be issued, but no host has the key of the ${label}`,
      evidence,
      fix: `Put ${paths.key} back on one of these hosts, or supply that key or those certificates in tsprov_pki_dir.`,
    }),
  ]);
}

async function distribute(
  cluster: WritableCluster,
  domain: TrustDomain,
  holdings: readonly Holding[],
  found: Signer | undefined,
  plans: ReadonlyMap<Leaf, LeafPlan>,
): Promise<void> {
  const signer = found ?? (await createOnOneHost(cluster, domain));
  await allFinished(
    holdings.map(async (holding) => {
      const leafFiles = holding.leaves.map(async (leaf) => {
        const plan = plans.get(leaf)!;
        const pair =
          plan.kind === 'issue'
            ? await issueLeaf(plan.profile, { certificate: signer.bundle, key: signer.key! })
            : plan.pair;
        return leaf.storage.write(pair, signer.bundle, plan.kind !== 'keep', holding.files);
      });
      const wanted = [...authorityFiles(domain, holding, signer), ...(await Promise.all(leafFiles)).flat()];
      await writeFiles(hostNamed(cluster, holding.host.name), differing(holding, wanted));
    }),
  );
}

/** The CA is safe on one host before it signs anything, so that a run which dies leaves the next one its CA. */
async function createOnOneHost(cluster: WritableCluster, domain: TrustDomain): Promise<Signer> {
  const pair = await createAuthority(domain.commonName, domain.days, domain.keyType);
  const [keeper] = [...chosen(domain.signers), ...domain.signers];
  await writeFiles(hostNamed(cluster, keeper!.name), pairFiles(domain.paths, pair));
  return { bundle: pair.certificate, key: pair.key };
}
