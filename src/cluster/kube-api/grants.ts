// Access for others. Each grant is a service account of its own with one binding, so no later grant adds to its rights.
import { randomBytes } from 'node:crypto';
import { InputError } from '../../core/errors.js';
import type { AccessGrant, AccessRole } from '../../core/public-results.js';
import { unlessStatus, type KubeClient } from './client.js';

/** Apart from the namespaces that are granted, in which `edit` may make tokens for any account. */
export const GRANTS_NAMESPACE = 'tsprov-access';
const NAMESPACES = '/api/v1/namespaces';
const ACCOUNTS = `${NAMESPACES}/${GRANTS_NAMESPACE}/serviceaccounts`;
const RBAC = 'rbac.authorization.k8s.io';
const NOTE = 'tsprov/grant';
const ALREADY_EXISTS = 409;
const LONGEST_STEM = 40;

export interface GrantRequest {
  readonly name: string;
  readonly role: AccessRole;
  readonly namespace: string | null;
  readonly seconds: number;
}

interface Account {
  readonly metadata: { readonly name: string; readonly annotations?: Readonly<Record<string, string>> };
}

/** What an account's annotation holds. Later releases have to read it. */
type Note = Omit<AccessGrant, 'user'>;

const USER_PREFIX = `system:serviceaccount:${GRANTS_NAMESPACE}:`;

function accountOf({ user }: AccessGrant): string {
  return user.slice(USER_PREFIX.length);
}

function bindingsIn(namespace: string | null): string {
  return `/apis/${RBAC}/v1/${namespace === null ? 'clusterrolebindings' : `namespaces/${encodeURIComponent(namespace)}/rolebindings`}`;
}

function bindingName(grant: AccessGrant): string {
  return `${GRANTS_NAMESPACE}:${accountOf(grant)}`;
}

function annotationsOf({ name, role, namespace, expires }: Note): Record<string, string> {
  return { [NOTE]: JSON.stringify({ name, role, namespace, expires }) };
}

function grantOf({ name: account, annotations }: Account['metadata']): AccessGrant[] {
  if (annotations?.[NOTE] === undefined) return [];
  try {
    const { name, role, namespace, expires } = JSON.parse(annotations[NOTE]) as Note;
    return [
      { name: name.trim(), role, namespace, expires: new Date(expires).toISOString(), user: USER_PREFIX + account },
    ];
  } catch {
    throw new InputError(`the annotation ${NOTE} of the service account ${GRANTS_NAMESPACE}/${account} is damaged`, {
      fix: 'Delete that account with kubectl, which ends its access.',
    });
  }
}

/** Those that have ended too. */
export async function listGrants(api: KubeClient): Promise<AccessGrant[]> {
  return (await api.list<Account>(ACCOUNTS)).flatMap(({ metadata }) => grantOf(metadata));
}

export function hasEnded({ expires }: AccessGrant): boolean {
  return Date.parse(expires) <= Date.now();
}

/**
 * The binding goes first: an API server remembers a token's account for some seconds, but not its rights. The account
 * stays until then, so that a killed run leaves it in the list.
 */
export async function revokeGrant(api: KubeClient, grant: AccessGrant): Promise<void> {
  await api.delete(`${bindingsIn(grant.namespace)}/${bindingName(grant)}`);
  await api.delete(`${ACCOUNTS}/${accountOf(grant)}`);
}

/** `deliver` gets the token. If anything fails, the grant is taken back. */
export async function createGrant(
  api: KubeClient,
  { name, role, namespace, seconds }: GrantRequest,
  deliver: (token: string, grant: AccessGrant) => Promise<void>,
): Promise<AccessGrant> {
  if (namespace !== null && !(await api.get(`${NAMESPACES}/${namespace}`))) {
    throw new InputError(`the cluster has no namespace ${namespace}`, { fix: 'Create it first, or correct the name.' });
  }
  const stem = (name.toLowerCase().match(/[a-z\d]+/g) ?? ['user']).join('-').slice(0, LONGEST_STEM);
  const account = `${stem}-${randomBytes(4).toString('hex')}`;
  const expires = new Date(Date.now() + seconds * 1000).toISOString();
  const asked: AccessGrant = { name, role, namespace, expires, user: USER_PREFIX + account };
  await api.send('POST', NAMESPACES, { metadata: { name: GRANTS_NAMESPACE } }).catch(unlessStatus(ALREADY_EXISTS));
  const metadata = { name: account, annotations: annotationsOf(asked) };
  await api.send('POST', ACCOUNTS, { metadata, automountServiceAccountToken: false });
  try {
    const { status } = await api.send<{ status: { token: string; expirationTimestamp: string } }>(
      'POST',
      `${ACCOUNTS}/${account}/token`,
      { spec: { expirationSeconds: seconds } },
    );
    // The server may allow less than was asked for, and goes by its own clock.
    const grant = { ...asked, expires: new Date(status.expirationTimestamp).toISOString() };
    await api.patch(`${ACCOUNTS}/${account}`, { metadata: { annotations: annotationsOf(grant) } });
    await api.send('POST', bindingsIn(namespace), {
      metadata: { name: bindingName(grant) },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', namespace: GRANTS_NAMESPACE, name: account }],
    });
    await deliver(status.token, grant);
    return grant;
  } catch (error) {
    // Nobody has the token, so what cannot be taken back now is only untidy.
    await revokeGrant(api, asked).catch(() => {});
    throw error;
  }
}
