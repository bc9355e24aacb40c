import { finding, type Finding } from '../../../core/findings.js';
import { endingOf, type ServingCertificate } from '../../components/control-plane/kubelet-serving.js';
import { daysLeft } from '../../pki/inspect.js';

const FIXES: Readonly<Record<ServingCertificate['origin'], string>> = {
  'self-signed': 'Run tsprov certs renew.',
  requested: "Approve the kubelet's request, which kubectl get csr lists, or run tsprov certs renew.",
  supplied: 'Replace it with a new one of your own, and restart the kubelet.',
};

/** `isVerified`: an API server checks the kubelets' certificates, which by default none does. */
export function servingFindings(
  { host, path, origin, certificate }: Omit<ServingCertificate, 'sum'>,
  isVerified: boolean,
): Finding[] {
  const ending = endingOf(certificate);
  if (ending === undefined) return [];
  const hasExpired = daysLeft(certificate) <= 0;
  return [
    finding({
      code: hasExpired ? 'cert-expired' : 'cert-expiring',
      subject: 'kubelet',
      // A kubelet stops serving with one that it has asked for.
      severity: hasExpired && (isVerified || origin === 'requested') ? 'error' : 'warning',
      hosts: [host.name],
      message: `the kubelet on ${host.name} serves with ${path}, and ${ending}`,
      fix: FIXES[origin],
    }),
  ];
}
