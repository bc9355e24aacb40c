// The two forms of the control plane: tsprov's own, and the one that kubespray installed.
import type { Leaf } from '../../pki/credentials.js';
import type { Adoption } from '../../spec/adoption.js';
import type { HostSpec } from '../../spec/spec.js';
import type { Component } from '../kubelet/static-pod.js';

export interface ControlPlaneForm {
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

const OWN_FORM: ControlPlaneForm = {
  manifests: {},
  keepsEdits: false,
  apiCertificate: undefined,
  apiUrls: 'planned',
  groupGoes: 'now',
};

function adoptedForm({ model }: Adoption): ControlPlaneForm {
  return {
    manifests: model,
    keepsEdits: true,
    apiCertificate: model.apiCertificate,
    apiUrls: 'usable',
    // A takeover restarts nothing.
    groupGoes: 'at-renewal',
  };
}

export function controlPlaneForm({ adoption }: HostSpec): ControlPlaneForm {
  return adoption ? adoptedForm(adoption) : OWN_FORM;
}
