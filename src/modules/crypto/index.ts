import type { ModuleLoaders } from '../../engine/module.js';

export const cryptoModules: ModuleLoaders = {
  'community.crypto.openssh_keypair': async () => (await import('./openssh-keypair.js')).opensshKeypairModule,
  'community.crypto.openssl_certificate': async () => (await import('./x509-certificate.js')).x509CertificateModule,
  'community.crypto.openssl_csr': async () => (await import('./openssl-csr.js')).opensslCsrModule,
  'community.crypto.openssl_privatekey': async () => (await import('./openssl-privatekey.js')).opensslPrivatekeyModule,
  'community.crypto.x509_certificate': async () => (await import('./x509-certificate.js')).x509CertificateModule,
};
