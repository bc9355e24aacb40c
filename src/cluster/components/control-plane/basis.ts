// What the control plane's manifests and credentials start from: nothing, or what kubespray installed.
import type { Leaf } from '../../pki/credentials.js';
import type { Adoption } from '../../spec/adoption.js';
import type { HostSpec } from '../../spec/spec.js';
import type { Component } from '../kubelet/static-pod.js';

export interface ControlPlaneBasis {
  /** The manifests whose flags and volumes the new ones start from. */
  readonly manifests: Readonly<Partial<Record<Component, string>>>;
  /** What was added to those manifests is carried over by patches. */
  readonly keepsEdits: boolean;
  /** An earlier certificate of the API server. Somebody may dial any name that it had. */
  readonly apiCertificate: string | undefined;
  /** Which URL of the API a kubeconfig may hold: only that of the address plan, or any that leads there. */
  readonly apiUrls: 'planned' | 'usable';
  /** When the API server's certificate for the kubelets loses an administrator's group. */
  readonly groupGoes: NonNullable<Leaf['groupGoes']>;
}

const OWN_BASIS: ControlPlaneBasis = {
  manifests: {},
  keepsEdits: false,
  apiCertificate: undefined,
  apiUrls: 'planned',
  groupGoes: 'now',
};

function adoptedBasis({ model }: Adoption): ControlPlaneBasis {
  return {
    manifests: model,
    keepsEdits: true,
    apiCertificate: model.apiCertificate,
    apiUrls: 'usable',
    // A takeover restarts nothing.
    groupGoes: 'at-renewal',
  };
}

export function controlPlaneBasis({ adoption }: HostSpec): ControlPlaneBasis {
  return adoption ? adoptedBasis(adoption) : OWN_BASIS;
}
