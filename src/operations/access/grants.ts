// Gives, lists and revokes access for others. None of them takes the lease, so a revocation never waits for an `apply`.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AccessGrant } from '../../core/public-results.js';
import * as guests from '../../cluster/components/control-plane/guest-access.js';
import { reachControlPlane } from '../admin-kubeconfig.js';
import { requireConsent } from '../consent.js';
import { withRunningCluster } from '../diagnose.js';
import { savePrivately } from '../local-file.js';
import type { Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { grantRequest, type WantedAccess } from './request.js';

export interface GrantsOutcome extends Outcome {
  /** Those that were given, listed or revoked. */
  readonly grants: readonly AccessGrant[];
}

export interface GrantOptions extends RunOptions, WantedAccess {
  readonly output?: string | undefined;
  /** Gets the kubeconfig's text, which no outcome holds. */
  readonly onKubeconfig?: (text: string) => void;
}

export interface GrantOutcome extends GrantsOutcome {
  /** The path of the file; null if none was written. */
  readonly kubeconfig: string | null;
  readonly expires: string | null;
}

export function grantAccess(options: GrantOptions): Promise<GrantOutcome> {
  const nothing = { grants: [] as AccessGrant[], kubeconfig: null as string | null, expires: null as string | null };
  return withRunningCluster(options, nothing, async (open, details) => {
    const request = grantRequest(options);
    const path = options.output === undefined ? null : resolve(options.output);
    if (path && existsSync(path)) await requireConsent(options, [`replace ${path}`]);
    const grant = await guests.grantAccess(await reachControlPlane(open), request, async (text) => {
      if (path) await savePrivately(path, text, { code: 'kubeconfig-unwritable' });
      options.onKubeconfig?.(text);
    });
    Object.assign(details, { grants: [grant], kubeconfig: path, expires: grant.expires });
  });
}

export function listAccess(options: RunOptions): Promise<GrantsOutcome> {
  return withRunningCluster(options, { grants: [] as AccessGrant[] }, async (open, details) => {
    details.grants = await guests.listAccess(await reachControlPlane(open));
  });
}

export function revokeAccess(options: RunOptions, name: string): Promise<GrantsOutcome> {
  return withRunningCluster(options, { grants: [] as AccessGrant[] }, async (open, details) => {
    details.grants = await guests.revokeAccess(await reachControlPlane(open), name);
  });
}
