// The steps that begin, advance and end a rotation. Bringing the hosts to each stage is an ordinary `apply`.
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { sh } from '../../transport/command.js';
import { hostNamed, type WritableCluster } from '../hosts/cluster.js';
import { allFinished } from '../hosts/wait.js';
import { mustRun, writeFiles } from '../hosts/write.js';
import { rotationFile } from '../spec/layout.js';
import { subjectNamed } from '../spec/subjects.js';
import { createAuthority } from './certificates.js';
import type { TrustDomain } from './credentials.js';
import { findAuthority, readHoldings } from './holdings.js';
import { hasExpired, rotationAmong, rotationRecord, type Rotation } from './rotation.js';
import { readSupplied } from './supplied.js';

export async function rotationUnderWay(domain: TrustDomain): Promise<Rotation | undefined> {
  return rotationAmong(domain, await readHoldings(domain));
}

/** The rotation that is under way, or a new one. Undefined if the cluster has the user's own CA already. */
export async function planRotation(domain: TrustDomain): Promise<Rotation | undefined> {
  const supplied = readSupplied(domain);
  const holdings = await readHoldings(domain);
  const previous = await findAuthority(domain, holdings, { mayHaveExpired: true });
  const begun = rotationAmong(domain, holdings);
  if (begun) return begun;
  if (!previous) {
    const message = `the hosts have no ${domain.label} to rotate`;
    throw new FindingsError([
      finding({ code: 'pki-files-missing', subject: subjectNamed(domain.name), message, fix: 'Run apply.' }),
    ]);
  }
  if (supplied?.authority.certificate.raw.equals(previous.certificate.raw)) return undefined;
  const lacking = supplied && !supplied.authority.key ? domain.leaves.filter((leaf) => !supplied.leaves.has(leaf)) : [];
  if (lacking.length > 0) {
    const message = `tsprov_pki_dir has neither the key of the new ${domain.label} nor all of its certificates`;
    const evidence = lacking.map((leaf) => leaf.supplied.certificate);
    throw new FindingsError([
      finding({
        code: 'pki-files-missing',
        subject: subjectNamed(domain.name),
        message,
        evidence,
        fix: 'Add the key, or these.',
      }),
    ]);
  }
  const made = supplied ? undefined : await createAuthority(domain.commonName, domain.days, domain.keyType);
  const next = supplied?.authority ?? { bundle: made!.certificate, key: made!.key };
  // Nothing trusts an expired CA, so there is no service to keep up.
  return { stage: hasExpired(previous) ? 'drop' : 'trust', previous, next };
}

export async function recordRotation(cluster: WritableCluster, domain: TrustDomain, rotation: Rotation): Promise<void> {
  await allFinished(
    domain.signers.map(({ name }) => writeFiles(hostNamed(cluster, name), [rotationRecord(domain, rotation)])),
  );
}

/** The old key goes with the record. A new CA that came without a key leaves none on the hosts. */
export async function endRotation(cluster: WritableCluster, domain: TrustDomain, { next }: Rotation): Promise<void> {
  const files = [...(next.key ? [] : [domain.paths.key]), rotationFile(domain)];
  await allFinished(
    domain.signers.map(({ name }) => mustRun(hostNamed(cluster, name), 'end the rotation', sh`rm -f ${files}`)),
  );
}
