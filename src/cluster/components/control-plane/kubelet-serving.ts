// The certificate that a kubelet serves with. It belongs to no trust domain: the kubelet makes it, or asks for it.
import type { X509Certificate } from 'node:crypto';
import { posix } from 'node:path';
import { parseCertificates } from '../../../core/pem.js';
import { sh } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { fromFiles } from '../../../transport/question.js';
import { onHost, withEffect, type Change } from '../../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../../hosts/cluster.js';
import type { ServingFiles } from '../../hosts/resources.js';
import { allFinished } from '../../hosts/wait.js';
import { writeFiles, type HostFile } from '../../hosts/write.js';
import { DAY_MS, issueLeaf } from '../../pki/certificates.js';
import { findAuthority, readHoldings } from '../../pki/holdings.js';
import { daysLeft, isSignedBy, RENEW_BEFORE_DAYS, subjectNames } from '../../pki/inspect.js';
import type { Signer } from '../../pki/rotation.js';
import { chosen } from '../../spec/spec.js';
import { SERVING_RENEWAL_FILE } from '../kubelet/config.js';
import { kubeletForm } from '../kubelet/form.js';
import { kubeletProfile, kubernetesTrustDomain } from './trust.js';

export interface ServingCertificate {
  readonly host: ClusterHost;
  readonly path: string;
  readonly origin: ServingFiles['origin'];
  readonly certificate: X509Certificate;
  /** The file's line for `sha256sum -c`. */
  readonly sum: string;
}

type Place = Pick<ServingCertificate, 'host' | 'path'>;

/** How the kubelet names the CA that it makes up for its one certificate. */
const MADE_UP_ISSUER = /^CN=.*-ca@\d+$/;

/** All that a node's certificate may name. What a node says of itself does not count, or it could pose as another. */
export function servingNames({ nodeName, addresses }: ClusterHost): string[] {
  return [nodeName, ...addresses.binds.map(({ value }) => value)];
}

export function approvesKubelets({ settings }: Cluster): boolean {
  return settings.kubelet_rotate_server_certificates === true && settings.kubelet_csr_approver_enabled;
}

/** Those of the nodes' kubelets that have one. */
export async function readServingCertificates(nodes: readonly ClusterHost[]): Promise<ServingCertificate[]> {
  const read = async (host: ClusterHost): Promise<ServingCertificate[]> => {
    const { certificate: path, origin } = host.survey.resources.kubelet.serving;
    const { pem, sum } = await readSections(host.remote, {
      // The key may be in the same file, and stays on its host.
      pem: fromFiles(path, sh`sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' ${path}`),
      sum: fromFiles(path, sh`sha256sum ${path}`),
    });
    const [certificate] = parseCertificates(pem);
    if (!certificate) return [];
    const isPlanted = origin === 'self-signed' && !MADE_UP_ISSUER.test(certificate.issuer);
    return [{ host, path, origin: isPlanted ? 'supplied' : origin, certificate, sum }];
  };
  return (await Promise.all(nodes.filter(({ survey }) => survey.installed.kubelet).map(read))).flat();
}

/** A kubelet that asks for its certificates has done so before the last tenth of their life. */
export function endingOf(certificate: X509Certificate, now: number = Date.now()): string | undefined {
  const left = daysLeft(certificate, now);
  const life = (Date.parse(certificate.validTo) - Date.parse(certificate.validFrom)) / DAY_MS;
  if (left >= Math.min(RENEW_BEFORE_DAYS, life / 10)) return undefined;
  return `it ${left > 0 ? 'expires' : 'expired'} on ${certificate.validTo}`;
}

export type ServingPlan = { readonly kind: 'keep' } | { readonly kind: 'renew' | 'cannot'; readonly reason: string };

export function planServing(
  { host, origin, certificate }: Omit<ServingCertificate, 'path' | 'sum'>,
  renews: boolean,
  authority: Signer | undefined,
): ServingPlan {
  const signerIndex = parseCertificates(authority?.bundle).findIndex((each) => isSignedBy(certificate, each));
  const ending = kubeletForm(host).renewsEndingCertificate ? endingOf(certificate) : undefined;
  const reason = renews ? 'it is renewed' : signerIndex > 0 ? 'its CA is being replaced' : ending;
  if (reason === undefined) return { kind: 'keep' };
  if (origin === 'self-signed') return { kind: 'renew', reason };
  if (origin === 'supplied') return { kind: 'cannot', reason: 'it is your own' };
  // Its names are signed again, so they must be ones that the CA has granted to this very node.
  const isGranted = signerIndex >= 0 && certificate.subject.split('\n').includes(`CN=system:node:${host.nodeName}`);
  if (!isGranted) return { kind: 'cannot', reason: 'the Kubernetes CA did not sign it for this node' };
  return authority?.key ? { kind: 'renew', reason } : { kind: 'cannot', reason: "no host has the CA's key" };
}

function renewalNote(): HostFile {
  return { path: SERVING_RENEWAL_FILE, content: `# ${new Date().toISOString()}\n`, mode: '0600' };
}

/** A request would leave the kubelet without a certificate until somebody approves it, so tsprov signs instead. */
async function signedFiles(
  cluster: Cluster,
  { host, path }: Place,
  names: string[],
  authority: Signer,
): Promise<HostFile[]> {
  const pair = await issueLeaf(
    { ...kubeletProfile(cluster, host), usage: 'server', names },
    { certificate: authority.bundle, key: authority.key! },
  );
  const own = posix.join(posix.dirname(path), 'kubelet-server-tsprov.pem');
  return [renewalNote(), { path: own, link: path, content: pair.certificate + pair.key, mode: '0600' }];
}

async function renewalFiles(cluster: Cluster, found: ServingCertificate, authority?: Signer): Promise<HostFile[]> {
  if (found.origin !== 'self-signed') return signedFiles(cluster, found, subjectNames(found.certificate), authority!);
  const note = renewalNote();
  return [{ ...note, content: found.sum + note.content }];
}

/** Where the kubelets that are to serve with a certificate of the CA would look for one, and find none. */
async function emptyPlaces({ settings, nodes }: Cluster): Promise<Place[]> {
  if (!settings.kubelet_rotate_server_certificates) return [];
  const read = async (host: ClusterHost): Promise<Place[]> => {
    const { origin, certificate } = host.survey.resources.kubelet.serving;
    const path = posix.join(posix.dirname(certificate), 'kubelet-server-current.pem');
    const { sum } = await readSections(host.remote, { sum: fromFiles(path, sh`sha256sum ${path}`) });
    return origin === 'supplied' || sum !== '' ? [] : [{ host, path }];
  };
  return (await Promise.all(chosen(nodes).map(read))).flat();
}

/** Prepares the renewals. Each takes effect when its kubelet's turn to restart comes, in this run or the next. */
export async function inspectServingCertificates(cluster: Cluster): Promise<Change> {
  const [all, empty] = await Promise.all([readServingCertificates(chosen(cluster.nodes)), emptyPlaces(cluster)]);
  const domain =
    empty.length > 0 || all.some(({ origin }) => origin === 'requested') ? kubernetesTrustDomain(cluster) : undefined;
  const authority = domain && (await findAuthority(domain, await readHoldings(domain)));
  const due = all.flatMap((found) => {
    const plan = planServing(found, cluster.renews ?? false, authority);
    if (plan.kind === 'cannot')
      cluster.emit({ type: 'notice', message: `${found.path} on ${found.host.name} is not renewed: ${plan.reason}.` });
    return plan.kind === 'renew' ? { ...found, reason: plan.reason } : [];
  });
  // A plan is made before a new cluster has its CA.
  const first = !authority || authority.key ? empty : [];
  if (first.length < empty.length)
    cluster.emit({
      type: 'notice',
      message: "No host has the CA's key: approve and sign the kubelets' requests yourself.",
    });
  return {
    steps: [
      ...due.map(({ host, path, reason }) => onHost(`renew ${path}`, host.name, reason)),
      ...first.map(({ host, path }) => onHost(`issue ${path}`, host.name)),
    ].map((step) => withEffect(step, 'certificate', 'a new one for the kubelet to serve with', step.place!.host)),
    files: [...due, ...first].map(({ host }) => ({ host: host.name, path: SERVING_RENEWAL_FILE })),
    async apply(writable) {
      const write = async ({ host }: Place, files: Promise<HostFile[]>): Promise<void> =>
        writeFiles(hostNamed(writable, host.name), await files);
      await allFinished(due.map((found) => write(found, renewalFiles(cluster, found, authority))));
      await allFinished(
        first.map((place) => write(place, signedFiles(cluster, place, servingNames(place.host), authority!))),
      );
    },
  };
}
