// The two forms of a kubelet: tsprov's own, and the one that kubespray installed, whose files `adopted.ts` edits.
import type { Service } from '../../hosts/units.js';
import type { Adoption } from '../../spec/adoption.js';
import type { JsonObject } from '../../spec/kinds.js';
import type { HostSpec } from '../../spec/spec.js';

export interface KubeletForm {
  readonly service: Pick<Service, 'hasOtherStarter'>;
  /** Whether the workers' reservations and eviction limits hold for it, as it runs with these fields. */
  takesWorkersValues(running: JsonObject): boolean;
  /** Its serving certificate is renewed, unasked, as it nears its end. */
  readonly renewsEndingCertificate: boolean;
  /** Its files are edited where the inventory speaks, and otherwise stay as they are. */
  readonly keepsFiles: boolean;
  /** With Calico, kubespray has the controller manager give out none. */
  readonly needsPodRange: boolean;
  /** It moves to kubespray's DNS cache once that answers on its host. */
  readonly joinsAdoptedCache: boolean;
}

const OWN_FORM: KubeletForm = {
  service: { hasOtherStarter: false },
  takesWorkersValues: () => true,
  renewsEndingCertificate: true,
  keepsFiles: false,
  needsPodRange: true,
  joinsAdoptedCache: false,
};

function adoptedForm({ isControlPlane }: HostSpec, { isOriginal }: Adoption): KubeletForm {
  return {
    service: { hasOtherStarter: true },
    // An older kubespray reserves no process IDs, and gives a control-plane host only the values that are meant for one.
    takesWorkersValues: (running) =>
      !isControlPlane || (running.kubeReserved as JsonObject | undefined)?.pid !== undefined,
    // Kubespray never renews it, so most of its clusters have one that has ended, and a takeover restarts nothing.
    renewsEndingCertificate: false,
    keepsFiles: true,
    needsPodRange: false,
    // A control-plane host's file stands for the whole cluster's settings.
    joinsAdoptedCache: !isOriginal && !isControlPlane,
  };
}

export function kubeletForm(host: HostSpec): KubeletForm {
  return host.adoption ? adoptedForm(host, host.adoption) : OWN_FORM;
}
