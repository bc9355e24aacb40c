import type { ClusterSettings } from '../spec/variables.js';
import type { KeyType } from './keys.js';

/** Of the keys that kubeadm would make. */
export function kubernetesKeyType(settings: ClusterSettings): KeyType {
  const types = {
    'RSA-2048': { rsaBits: settings.certificates_key_size },
    'RSA-3072': { rsaBits: 3072 },
    'RSA-4096': { rsaBits: 4096 },
    'ECDSA-P256': 'ecdsa',
  } as const;
  return types[settings.kube_asymmetric_encryption_algorithm];
}
