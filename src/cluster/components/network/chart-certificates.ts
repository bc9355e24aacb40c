// A chart that makes certificates makes other ones each time it is rendered. Helm's own releases look the old ones up.
import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from '../../kube-api/client.js';
import type { ConfigMap, KubeObject } from '../../spec/objects/types.js';

/** In the last part of its life, a certificate is replaced. */
const RENEWAL_SHARE = 1 / 3;

type Secret = ConfigMap;

const certificatesIn = ({ data = {} }: Secret): string[] => Object.keys(data).filter((key) => key.endsWith('.crt'));
const holdsCertificates = (object: KubeObject): boolean =>
  object.kind === 'Secret' && certificatesIn(object).length > 0;

function parse(encoded: string = ''): X509Certificate | undefined {
  try {
    return new X509Certificate(Buffer.from(encoded, 'base64'));
  } catch {
    return undefined;
  }
}

export function servesAs(installed: Secret | undefined, rendered: Secret): boolean {
  return certificatesIn(rendered).every((key) => {
    const [old, made] = [parse(installed?.data?.[key]), parse(rendered.data![key])];
    if (!old || !made || old.subject !== made.subject || old.subjectAltName !== made.subjectAltName) return false;
    const [start, end] = [Date.parse(old.validFrom), Date.parse(old.validTo)];
    return end - Date.now() > (end - start) * RENEWAL_SHARE;
  });
}

/** The objects with the cluster's certificates in the place of made ones. They share a CA, so all stay or none does. */
export async function withInstalledCertificates(
  api: KubeClient,
  objects: readonly KubeObject[],
  renderAgain: () => Promise<readonly KubeObject[]>,
): Promise<readonly KubeObject[]> {
  const secrets: Secret[] = objects.filter(holdsCertificates);
  if (secrets.length === 0) return objects;
  const [again, installed] = await Promise.all([
    renderAgain(),
    Promise.all(
      secrets.map(({ metadata }) =>
        api.get<Secret>(`/api/v1/namespaces/${metadata.namespace}/secrets/${metadata.name}`),
      ),
    ),
  ]);
  const isCurrent = (secret: Secret, index: number): boolean => {
    const twin: Secret | undefined = again.find(
      (other) => other.kind === 'Secret' && isDeepStrictEqual(other.metadata, secret.metadata),
    );
    // What comes out the same twice is the user's, such as a CA.
    const given = Object.entries(secret.data!).filter(([key, value]) => twin?.data?.[key] === value);
    return servesAs(installed[index], secret) && given.every(([key, value]) => installed[index]!.data![key] === value);
  };
  if (!secrets.every(isCurrent)) return objects;
  return objects.map((object) =>
    secrets.includes(object) ? { ...object, data: installed[secrets.indexOf(object)]!.data } : object,
  );
}
