import type { X509Certificate } from 'node:crypto';
import { findingsOf } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines, readAnswer } from '../../../transport/probe.js';
import { fromFiles } from '../../../transport/question.js';
import { readServingCertificates, type ServingCertificate } from '../../components/control-plane/kubelet-serving.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { dialTls } from '../../hosts/tls.js';
import { ifServiceFails, throughHost } from '../../hosts/tunnel.js';
import type { KeyPair } from '../../pki/certificates.js';
import type { Leaf, TrustDomain } from '../../pki/credentials.js';
import { findAuthority, readHoldings, type Holding } from '../../pki/holdings.js';
import { localApiServer, type Endpoint } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT } from '../../spec/layout.js';
import { PROBE_TIMEOUT_MS, type Installation, type Installations } from '../installed.js';
import { domainsInUse } from './domains.js';

export interface DomainReading {
  readonly domain: TrustDomain;
  readonly holdings: readonly Holding[];
  /** The CA that the hosts agree on. */
  readonly bundle: string | undefined;
  /** Why they agree on none. */
  readonly refusals: readonly Finding[];
  /** What each server presents in a handshake, by the leaf that it should be. */
  readonly served: ReadonlyMap<Leaf, X509Certificate>;
}

export interface PkiReading {
  readonly domains: readonly DomainReading[];
  readonly kubelets: readonly ServingCertificate[];
  /** An API server checks the certificates that the kubelets serve with. */
  readonly verifiesKubelets: boolean;
  /** By host: the certificates and keys that its services' settings name, but that are not there. */
  readonly missingFiles: ReadonlyMap<string, readonly string[]>;
}

export async function observePki(cluster: Cluster, installations: Installations): Promise<PkiReading> {
  const missing = cluster.hosts.map(
    async (host) => [host.name, await missingFiles(host, installations.get(host.name))] as const,
  );
  const [domains, kubelets, missingByHost] = await Promise.all([
    Promise.all(domainsInUse(cluster, installations).map((domain) => observeDomain(cluster, domain))),
    readServingCertificates(cluster.nodes),
    Promise.all(missing),
  ]);
  const verifiesKubelets = [...installations.values()].some(({ apiServer }) =>
    apiServer?.has('kubelet-certificate-authority'),
  );
  return { domains, kubelets, verifiesKubelets, missingFiles: new Map(missingByHost) };
}

async function observeDomain(cluster: Cluster, domain: TrustDomain): Promise<DomainReading> {
  const holdings = await readHoldings(domain);
  const servers = holdings.flatMap(({ leaves, files }) =>
    leaves
      .filter(({ profile }) => profile.usage !== 'client')
      .slice(0, 1)
      .map(async (leaf) => {
        const port = leaf.profile.usage === 'both' ? ETCD_CLIENT_PORT : localApiServer(cluster).port;
        const served = await servedCertificate(leaf.host, { address: '127.0.0.1', port }, leaf.storage.read(files));
        return served ? [[leaf, served] as const] : [];
      }),
  );
  const [agreed, served] = await Promise.all([
    findAuthority(domain, holdings).then(
      (authority) => ({ bundle: authority?.bundle, refusals: [] }),
      (error: unknown) => ({ bundle: undefined, refusals: findingsOf(error) }),
    ),
    Promise.all(servers),
  ]);
  return { domain, holdings, ...agreed, served: new Map(served.flat()) };
}

/** Undefined if nothing answers, which other checks report. */
function servedCertificate(
  { remote }: ClusterHost,
  endpoint: Endpoint,
  { certificate, key }: Partial<KeyPair>,
): Promise<X509Certificate | undefined> {
  const options = { cert: certificate, key, rejectUnauthorized: false };
  const ask = async (): Promise<X509Certificate | undefined> => {
    const socket = await dialTls(remote, endpoint, options, timeoutSignal(PROBE_TIMEOUT_MS));
    const served = socket.getPeerX509Certificate();
    socket.destroy();
    return served;
  };
  return throughHost(remote, ask).catch(ifServiceFails(() => undefined));
}

async function missingFiles({ remote }: ClusterHost, installation: Installation | undefined): Promise<string[]> {
  const settings = [...(installation?.etcd?.settings ?? []), ...(installation?.apiServer ?? [])];
  const named = settings.filter(
    ([name, value]) => /file$|^kubelet-client/i.test(name) && /^\/.*\.(pem|crt|key|pub)$/.test(value),
  );
  if (named.length === 0) return [];
  const paths = [...new Set(named.map(([, path]) => path))];
  const filled = await readAnswer(remote, fromFiles(paths.join(', '), sh`find -L ${paths} -maxdepth 0 -size +0c`));
  return paths.filter((path) => !nonEmptyLines(filled).includes(path));
}
