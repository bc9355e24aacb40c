import type { X509Certificate } from 'node:crypto';
import type { Code } from '../../../core/codes/index.js';
import { finding, type Finding } from '../../../core/findings.js';
import { parseCertificates } from '../../../core/pem.js';
import { dialledNames, type Leaf } from '../../pki/credentials.js';
import type { Holding } from '../../pki/holdings.js';
import { certificateFlaw, daysLeft, leadsTo, leafFlaw } from '../../pki/inspect.js';
import { RENEW_BEFORE_DAYS, type LeafFlaw } from '../../pki/inspect.js';
import { unfinishedRotation } from '../../pki/rotation.js';
import { listNames } from '../../spec/spec.js';
import { subjectNamed } from '../../spec/subjects.js';
import { isForAdmins, isOptional } from './domains.js';
import { servingFindings } from './kubelet-serving.js';
import type { DomainReading, PkiReading } from './observe.js';

/** One thing that is wrong with one certificate. */
interface Defect extends LeafFlaw {
  /** A path, or the certificate that a server presents. */
  readonly subject: string;
  /** The cluster works all the same. */
  readonly isMild: boolean;
}

const REISSUE = 'Run apply, which issues new ones under the same CA and restarts what uses them.';

const VERDICTS: Readonly<Record<Exclude<LeafFlaw['kind'], 'subject'>, { code: Code; state: string }>> = {
  unusable: { code: 'pki-files-missing', state: 'are missing or damaged' },
  'other-authority': { code: 'ca-mismatch', state: 'were signed by another CA' },
  expired: { code: 'cert-expired', state: 'have expired' },
  names: { code: 'cert-san-missing', state: 'lack a name that is dialled' },
  expiring: { code: 'cert-expiring', state: 'expire soon' },
};

/** With `isComplete` false some hosts were not seen, and one of them may hold a CA that the others lack. */
export function pkiFindings(
  { domains, kubelets, verifiesKubelets, missingFiles }: PkiReading,
  isComplete: boolean,
): Finding[] {
  const found = domains.flatMap((reading) => domainFindings(reading, isComplete));
  const unreported = Array.from(missingFiles, ([host, paths]) => {
    const isReported = found.some(
      ({ code, severity, hosts }) => code === 'pki-files-missing' && severity === 'error' && hosts.includes(host),
    );
    if (isReported || paths.length === 0) return [];
    const subject = paths.some((path) => /\/(apiserver-)?etcd[/-]/.test(path)) ? 'etcd' : 'kubernetes';
    const message = `the services on ${host} are set to use ${listNames(paths)}, which cannot be found`;
    return [
      finding({ code: 'pki-files-missing', subject, hosts: [host], message, fix: 'Put them back, or run apply.' }),
    ];
  });
  return [...found, ...unreported.flat(), ...kubelets.flatMap((each) => servingFindings(each, verifiesKubelets))];
}

function domainFindings(reading: DomainReading, isComplete: boolean): Finding[] {
  const refusals = reading.refusals.filter(({ code }) => isComplete || code !== 'pki-files-missing');
  // On a host whose CA is wrong or gone, nothing more can be said of the leaves.
  const others = reading.holdings.filter(({ host }) => !refusals.some(({ hosts }) => hosts.includes(host.name)));
  return [
    ...refusals,
    ...unfinishedRotation(reading.domain, reading.holdings),
    ...authorityExpiry(reading),
    ...others.flatMap((holding) => holdingFindings(reading, holding)),
  ];
}

function authorityExpiry({ domain, bundle }: DomainReading): Finding[] {
  const [authority] = parseCertificates(bundle);
  if (!authority || daysLeft(authority) >= Math.min(RENEW_BEFORE_DAYS, domain.days / 3)) return [];
  const message = `the ${domain.label} expires on ${authority.validTo}`;
  const fix = 'Run tsprov certs rotate-ca before then.';
  return [finding({ code: 'cert-expiring', severity: 'warning', message, fix })];
}

function holdingFindings(reading: DomainReading, holding: Holding): Finding[] {
  const { name } = holding.host;
  const defects = defectsOf(reading, holding);
  return Object.entries(VERDICTS).flatMap(([kind, { code, state }]) => {
    const alike = defects.filter((defect) => defect.kind === kind);
    const evidence = alike.map(({ subject, reason }) => `${subject}: ${reason}`);
    if (alike.length === 0) return [];
    return finding({
      code,
      subject: subjectNamed(reading.domain.name),
      severity: alike.every(({ isMild }) => isMild) ? 'warning' : 'error',
      hosts: [name],
      message: `certificates of the ${reading.domain.label} on ${name} ${state}: ${evidence[0]}`,
      evidence,
      fix: REISSUE,
    });
  });
}

function defectsOf({ domain, bundle, served }: DomainReading, { files, leaves }: Holding): Defect[] {
  const own = parseCertificates(files.get(domain.paths.certificate));
  const trusted = bundle === undefined ? own : parseCertificates(bundle);
  const lacksAuthority: Defect[] =
    own.length === 0 && leaves.length > 0
      ? [{ kind: 'unusable', subject: domain.paths.certificate, reason: 'it holds no certificate', isMild: false }]
      : [];
  return [...lacksAuthority, ...leaves.flatMap((leaf) => leafDefects(leaf, files, trusted, served.get(leaf)))];
}

function leafDefects(
  leaf: Leaf,
  files: ReadonlyMap<string, string>,
  trusted: readonly X509Certificate[],
  served: X509Certificate | undefined,
): Defect[] {
  const found = leaf.storage.read(files);
  if (isOptional(leaf) && found.certificate === undefined) return [];
  const [onDisk, ...intermediates] = parseCertificates(found.certificate);
  const profile = { ...leaf.profile, names: dialledNames(leaf) };
  const signerOf = (certificate: X509Certificate | undefined): X509Certificate | undefined =>
    certificate && trusted.find((authority) => leadsTo([certificate, ...intermediates], authority));
  const defect = (subject: string, flaw: LeafFlaw | undefined): Defect[] => {
    if (!flaw || (flaw.kind === 'other-authority' && trusted.length === 0)) return [];
    const expected = flaw.kind === 'other-authority' ? `, not that with SHA-256 ${trusted[0]!.fingerprint256}` : '';
    const isMild = flaw.kind === 'expiring' || (flaw.kind === 'unusable' && isForAdmins(leaf));
    return [{ kind: flaw.kind, reason: flaw.reason + expected, subject, isMild }];
  };
  const [path] = leaf.storage.paths;
  const differs = served && served.fingerprint256 !== onDisk?.fingerprint256;
  return [
    ...defect(path, leafFlaw(found, profile, signerOf(onDisk))),
    ...(differs
      ? defect(
          `the one served in place of ${path}`,
          certificateFlaw([served, ...intermediates], profile, signerOf(served)),
        )
      : []),
  ];
}
