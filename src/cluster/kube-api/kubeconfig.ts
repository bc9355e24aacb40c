import { parseCertificates } from '../../core/pem.js';
import type { KeyPair } from '../pki/certificates.js';
import type { LeafStorage } from '../pki/credentials.js';
import { httpsUrl, type Endpoint } from '../spec/addresses/endpoints.js';
import { KUBELET_CLIENT_FILE, KUBELET_KUBECONFIG } from '../spec/layout.js';
import { yamlObject, yamlText } from '../spec/objects/yaml.js';

export interface KubeconfigTarget {
  readonly clusterName: string;
  readonly user: string;
  readonly server: Endpoint;
  /** The context's own. */
  readonly namespace?: string | undefined;
  /** The name to verify, where the server's address is not in its certificate. */
  readonly tlsServerName?: string | undefined;
  /** Set where the file may be another tool's. That stays if it has the CA, and a server that passes this test. */
  readonly accepts?: ((server: string) => boolean) | undefined;
}

interface Kubeconfig {
  clusters: { cluster?: Record<string, string> }[];
  users: { user?: Record<string, string> }[];
}

/** The kubelet replaces the link to this file with its own certificates, long before this one ends. */
export const KUBELET_FIRST_CLIENT_FILE = '/var/lib/kubelet/pki/kubelet-client-tsprov.pem';

const encode = (pem: string): string => Buffer.from(pem).toString('base64');
const decode = (data: string | undefined): string | undefined => data && Buffer.from(data, 'base64').toString();

function kubeconfig(target: KubeconfigTarget, authority: string, credentials: Record<string, string>): string {
  const { clusterName, user, server, namespace, tlsServerName } = target;
  const context = `${user}@${clusterName}`;
  const cluster = {
    server: httpsUrl(server),
    'tls-server-name': tlsServerName,
    'certificate-authority-data': encode(authority),
  };
  return yamlText({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: clusterName, cluster }],
    users: [{ name: user, user: credentials }],
    contexts: [{ name: context, context: { cluster: clusterName, user, namespace } }],
    'current-context': context,
  });
}

export function kubeconfigText(target: KubeconfigTarget, authority: string, { certificate, key }: KeyPair): string {
  return kubeconfig(target, authority, {
    'client-certificate-data': encode(certificate),
    'client-key-data': encode(key),
  });
}

export function tokenKubeconfig(target: KubeconfigTarget, authority: string, token: string): string {
  return kubeconfig(target, authority, { token });
}

export function parseKubeconfig(text: string | undefined): Partial<KeyPair & { authority: string }> {
  const { clusters, users } = yamlObject<Kubeconfig>(text);
  const user = users?.[0]?.user;
  return {
    authority: decode(clusters?.[0]?.cluster?.['certificate-authority-data']),
    certificate: decode(user?.['client-certificate-data']),
    key: decode(user?.['client-key-data']),
  };
}

/** The text that is there, if it serves as well as ours would. */
function serving({ accepts }: KubeconfigTarget, authority: string, found: string | undefined): string | undefined {
  const { server } = yamlObject<Kubeconfig>(found).clusters?.[0]?.cluster ?? {};
  const trusted = (pem: string | undefined): string => parseCertificates(pem).join();
  return server && accepts?.(server) && trusted(parseKubeconfig(found).authority) === trusted(authority)
    ? found
    : undefined;
}

export function kubeconfigStorage(path: string, target: KubeconfigTarget): LeafStorage {
  return {
    paths: [path],
    read: (files) => parseKubeconfig(files.get(path)),
    write(pair, authority, isNew, found) {
      const kept = isNew ? undefined : serving(target, authority, found.get(path));
      return [{ path, content: kept ?? kubeconfigText(target, authority, pair), mode: '0600' }];
    },
  };
}

/** The kubelet gets its first certificate from the controller, so no bootstrap token ever has to travel. */
export function kubeletStorage(target: KubeconfigTarget): LeafStorage {
  const credentials = { 'client-certificate': KUBELET_CLIENT_FILE, 'client-key': KUBELET_CLIENT_FILE };
  return {
    paths: [KUBELET_CLIENT_FILE, KUBELET_KUBECONFIG],
    read: (files) => ({ certificate: files.get(KUBELET_CLIENT_FILE), key: files.get(KUBELET_CLIENT_FILE) }),
    write: ({ certificate, key }, authority, isNew, found) => [
      ...(isNew
        ? [{ path: KUBELET_FIRST_CLIENT_FILE, link: KUBELET_CLIENT_FILE, content: certificate + key, mode: '0600' }]
        : []),
      {
        path: KUBELET_KUBECONFIG,
        content:
          (isNew ? undefined : serving(target, authority, found.get(KUBELET_KUBECONFIG))) ??
          kubeconfig(target, authority, credentials),
        mode: '0600',
      },
    ],
  };
}
