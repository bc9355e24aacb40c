import type { X509Certificate } from 'node:crypto';
import { parseCertificates } from '../../core/pem.js';
import type { KeyPair, LeafProfile } from './certificates.js';
import { leastDemands, type Leaf } from './credentials.js';
import { leafFlaw, organizationOf } from './inspect.js';

export type LeafPlan =
  | { readonly kind: 'keep' | 'install'; readonly pair: KeyPair }
  | { readonly kind: 'issue'; readonly reason: string; readonly profile: LeafProfile };

export interface LeafQuestion {
  readonly leaf: Leaf;
  readonly found: Partial<KeyPair>;
  /** The user's finished one. */
  readonly supplied: KeyPair | undefined;
  /** Undefined where the CA has still to be made. */
  readonly authority: X509Certificate | undefined;
  readonly canSign: boolean;
  readonly renews: boolean;
  /** The leaf's name cannot be given its rights now, so a group that it has must stay. */
  readonly keepsGroup?: boolean;
}

const startOf = ({ certificate }: Partial<KeyPair>): number => Date.parse(parseCertificates(certificate)[0]!.validFrom);

export function planLeaf({ leaf, found, supplied, authority, canSign, renews, keepsGroup }: LeafQuestion): LeafPlan {
  const kept = { kind: 'keep', pair: found as KeyPair } as const;
  // While a CA is rotated, the user's certificates wait for the stage at which their CA signs.
  if (supplied && !leafFlaw(supplied, leastDemands(leaf), authority)) {
    // A kubelet may have renewed its own since.
    const isOutdone =
      !leafFlaw(found, leastDemands(leaf), authority) &&
      (found.certificate!.startsWith(supplied.certificate) || startOf(found) > startOf(supplied));
    return isOutdone ? kept : { kind: 'install', pair: supplied };
  }
  const flaw = leafFlaw(found, canSign ? leaf.profile : leastDemands(leaf), authority);
  const group = leaf.groupGoes && organizationOf(found.certificate);
  const dropsGroup = group && leaf.groupGoes === 'now' && canSign && !keepsGroup;
  const reason =
    flaw?.reason ??
    (renews ? 'it is renewed' : dropsGroup ? `it has the rights of ${group}, and needs fewer` : undefined);
  const profile = group && keepsGroup ? { ...leaf.profile, organization: group } : leaf.profile;
  return reason === undefined ? kept : { kind: 'issue', reason, profile };
}
