import type { CodeTable } from './table.js';

export const pkiCodes = {
  'ca-mismatch': {
    meaning:
      'Hosts hold different CAs or service-account keys, a certificate was signed by another CA, or a running etcd trusts another CA than the one on disk. The logs say "bad certificate". The evidence has each host\'s fingerprint.',
    fix: 'Move the wrong CA and its key aside on the hosts named, and run `apply`. It never makes a new CA over a cluster.',
  },
  'pki-files-missing': {
    meaning:
      'A certificate or key that a service needs is missing or damaged, or no host has the CA of an existing cluster.',
    fix: '`apply` issues leaves again, and copies a CA from another host. A CA that no host has must come from a backup or an export.',
  },
  'pki-files-exposed': {
    meaning:
      'A warning: the mode or owner of a key, a kubeconfig or the encryption configuration lets others read it, or that of a certificate lets them write it.',
    fix: 'Run `apply`, which puts them back and restarts nothing. If a key may have been read, `certs rotate-ca` replaces the CAs and all that they signed.',
  },
  'cert-san-missing': {
    meaning: 'A certificate, on disk or as served, lacks an address or name at which its server is dialled.',
    fix: 'Run `apply`.',
  },
  'cert-expired': {
    meaning:
      "A certificate has ended, on disk or as a running server presents it. It is a warning for a kubelet's own that no API server checks.",
    fix: '`apply` or `certs renew` renews leaves and restarts what uses them. `certs rotate-ca` replaces an expired CA.',
  },
  'cert-expiring': {
    meaning: 'A warning: a certificate ends within 30 days.',
    fix: 'Run `apply` or `certs renew` before then, or for a CA `certs rotate-ca`.',
  },
  'pki-invalid': {
    meaning: 'A file in `tsprov_pki_dir` has a wrong chain, key, name, usage or date.',
    fix: 'Replace the file that the finding names.',
  },
  'rotation-unfinished': {
    meaning: 'A warning: `certs rotate-ca` was stopped or paused. The cluster works, and trusts both CAs.',
    fix: 'Run it again.',
  },
} satisfies CodeTable;
