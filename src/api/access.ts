// Kubeconfigs: the admin's, and those for others.
import * as grants from '../operations/access/grants.js';
import { kubeconfig as kubeconfigOperation } from '../operations/admin-kubeconfig.js';
import type { OptionTypes } from './call.js';
import { clusterCall, CONSENT_OPTIONS } from './cluster-call.js';
import { COMMON_OPTIONS, required } from './run-options.js';
import type { AccessResult, CommonOptions, GrantAccessOptions, KubeconfigOptions, KubeconfigResult } from './types.js';
import type { Result, RevokeAccessOptions } from './types.js';

const FILE_OPTIONS: OptionTypes<KubeconfigOptions> = { ...CONSENT_OPTIONS, file: ['string'] };
const GRANT_OPTIONS: OptionTypes<GrantAccessOptions> = {
  ...FILE_OPTIONS,
  name: ['string'],
  role: ['string'],
  namespace: ['string'],
  ttl: ['string'],
};
const NO_FILE: Omit<KubeconfigResult, keyof Result> = { kubeconfig: null, kubeconfigFile: null, expires: null };
const NO_GRANTS: Omit<AccessResult, keyof Result> = { grants: [] };

/** Fetches the admin's kubeconfig, which is cluster-admin and cannot be revoked. */
export function kubeconfig(options: KubeconfigOptions): Promise<KubeconfigResult> {
  return clusterCall(options, FILE_OPTIONS, NO_FILE, async ({ file }, { run, read }) => {
    const outcome = await kubeconfigOperation({ ...run, output: file });
    return { ...outcome, ...(await read(outcome.kubeconfig)) };
  });
}

/** Makes a short-lived kubeconfig with one role. It is saved only with `file`. */
export function grantAccess(options: GrantAccessOptions): Promise<KubeconfigResult> {
  return clusterCall(options, GRANT_OPTIONS, NO_FILE, async ({ name, role, ttl, file }, { run }) => {
    let text: string | null = null;
    const {
      ok,
      findings,
      kubeconfig: kubeconfigFile,
      expires,
    } = await grants.grantAccess({
      ...run,
      name: required('name', name)[0],
      role,
      // An empty one must not pass for unset, which is every namespace.
      namespace: options.namespace ?? undefined,
      ttl,
      output: file,
      onKubeconfig: (made) => (text = made),
    });
    return { ok, findings, kubeconfig: text, kubeconfigFile, expires };
  });
}

/** The kubeconfigs from `grantAccess` that have not ended. */
export function listAccess(options: CommonOptions): Promise<AccessResult> {
  return clusterCall(options, COMMON_OPTIONS, NO_GRANTS, (_, { run }) => grants.listAccess(run));
}

/** Ends all of someone's access at once, and gives what it has ended. */
export function revokeAccess(options: RevokeAccessOptions): Promise<AccessResult> {
  return clusterCall(options, { ...COMMON_OPTIONS, name: ['string'] }, NO_GRANTS, ({ name }, { run }) =>
    grants.revokeAccess(run, required('name', name)[0]!),
  );
}
