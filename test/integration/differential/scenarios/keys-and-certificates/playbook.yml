- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  collections: [community.crypto]
  tasks:
    - name: RSA key
      community.crypto.openssl_privatekey: { path: /srv/pki/rsa.key, size: 2048 }
    - name: curve
      openssl_privatekey: { path: /srv/pki/ec.key, type: ECC, curve: secp384r1, owner: ops, mode: '0640' }
    - name: Edwards key
      openssl_privatekey: { path: /srv/pki/ed.key, type: Ed25519 }
    - name: locked key
      openssl_privatekey: { path: /srv/pki/locked.key, size: 2048, passphrase: hunter2, cipher: auto, format: pkcs8 }
    - name: key that is there
      openssl_privatekey: { path: /srv/pki/given.key, size: 2048 }
    - name: key of another size
      openssl_privatekey: { path: /srv/pki/small.key, size: 2048, backup: true }
    - name: key that must stay
      openssl_privatekey: { path: /srv/pki/given.key, size: 3072, regenerate: never }
    - name: key that must match
      openssl_privatekey: { path: /srv/pki/given.key, size: 3072, regenerate: fail }
    - name: converted key
      openssl_privatekey: { path: /srv/pki/convert.key, size: 2048, format: pkcs1, format_mismatch: convert }
    - name: wrong passphrase
      openssl_privatekey: { path: /srv/pki/secret.key, size: 2048, passphrase: other-one, cipher: auto, regenerate: partial_idempotence }
    - name: broken key
      openssl_privatekey: { path: /srv/pki/broken.key, type: ECC, curve: secp256r1 }
    - name: removed key
      openssl_privatekey: { path: /srv/pki/gone.key, state: absent }
    - name: key in a missing folder
      openssl_privatekey: { path: /srv/none/a.key }
    - name: plain request
      community.crypto.openssl_csr: { path: /srv/pki/plain.csr, privatekey_path: /srv/pki/given.key, common_name: a.example }
    - name: full request
      openssl_csr: { path: /srv/pki/full.csr, privatekey_path: /srv/pki/given.key, CN: Zoë, C: DE, ST: Berlin, L: Mitte, O: Acme, OU: Ops, E: a@b.example, subject_alt_name: ['DNS:*.b.example', 'IP:192.0.2.1', 'IP:2001:db8::1', 'email:a@b.example', 'URI:spiffe://b.example/x'], key_usage: [digitalSignature, Key Encipherment], key_usage_critical: true, extended_key_usage: [serverAuth, TLS Web Client Authentication, 1.3.6.1.4.1.99], basic_constraints: ['CA:FALSE'], ocsp_must_staple: true, digest: sha384, mode: '0600' }
    - name: request of an authority
      openssl_csr: { path: /srv/pki/ca.csr, privatekey_path: /srv/pki/secret.key, privatekey_passphrase: hunter2, subject: { commonName: Root, organizationalUnitName: [One, Two] }, use_common_name_for_san: false, basic_constraints: ['CA:TRUE', 'pathlen:1'], basic_constraints_critical: true, key_usage: [keyCertSign, cRLSign], name_constraints_permitted: ['DNS:.example', 'IP:192.0.2.0/24'], create_subject_key_identifier: true }
    - name: ordered subject
      openssl_csr: { path: /srv/pki/ordered.csr, privatekey_path: /srv/pki/edwards.key, subject_ordered: [{ CN: c.example }, { DC: example }, { O: Acme }] }
    - name: request that is there
      openssl_csr: { path: /srv/pki/given.csr, privatekey_path: /srv/pki/given.key, CN: given.example, O: Acme, subject_alt_name: 'DNS:two.example,DNS:given.example' }
    - name: request for other names
      openssl_csr: { path: /srv/pki/stale.csr, privatekey_path: /srv/pki/given.key, CN: given.example, O: Acme }
    - name: request with a bad name
      openssl_csr: { path: /srv/pki/bad.csr, privatekey_path: /srv/pki/given.key, subject_alt_name: nothing }
      when: not ansible_check_mode
    - name: request without a key
      openssl_csr: { path: /srv/pki/bad.csr, privatekey_path: /srv/pki/none.key, CN: a }
    - name: removed request
      openssl_csr: { path: /srv/pki/gone.csr, state: absent }
    - name: self-signed
      community.crypto.x509_certificate: { path: /srv/pki/self.crt, privatekey_path: /srv/pki/given.key, csr_path: /srv/pki/given.csr, provider: selfsigned, selfsigned_not_before: 20200101000000Z, selfsigned_not_after: 20600101000000Z }
    - name: self-signed without a request
      x509_certificate: { path: /srv/pki/bare.crt, privatekey_path: /srv/pki/edwards.key, provider: selfsigned }
    - name: authority
      x509_certificate: { path: /srv/pki/ca.crt, privatekey_path: /srv/pki/secret.key, privatekey_passphrase: hunter2, csr_path: /srv/pki/ca.csr, provider: selfsigned }
      when: not ansible_check_mode
    - name: signed by that authority
      x509_certificate: { path: /srv/pki/leaf.crt, csr_path: /srv/pki/full.csr, provider: ownca, ownca_path: /srv/pki/ca.crt, ownca_privatekey_path: /srv/pki/secret.key, ownca_privatekey_passphrase: hunter2, ownca_not_after: +30d, ownca_not_before: -1d }
      when: not ansible_check_mode
    - name: certificate that is there
      x509_certificate: { path: /srv/pki/given.crt, csr_path: /srv/pki/given.csr, provider: ownca, ownca_path: /srv/pki/root.crt, ownca_privatekey_path: /srv/pki/root.key }
    - name: certificate of another authority
      x509_certificate: { path: /srv/pki/foreign.crt, csr_path: /srv/pki/given.csr, provider: ownca, ownca_path: /srv/pki/root.crt, ownca_privatekey_path: /srv/pki/root.key, ownca_create_subject_key_identifier: never_create, ownca_digest: sha512 }
    - name: authority with another key
      x509_certificate: { path: /srv/pki/bad.crt, csr_path: /srv/pki/given.csr, provider: ownca, ownca_path: /srv/pki/root.crt, ownca_privatekey_path: /srv/pki/given.key }
    - name: bad time
      x509_certificate: { path: /srv/pki/bad.crt, privatekey_path: /srv/pki/given.key, provider: selfsigned, selfsigned_not_after: tomorrow }
    - name: removed certificate
      x509_certificate: { path: /srv/pki/gone.crt, state: absent }
    - name: SSH key
      community.crypto.openssh_keypair: { path: /srv/ssh/new, type: ed25519, comment: me@here, owner: ops }
    - name: SSH key with a curve
      openssh_keypair: { path: /srv/ssh/curve, type: ecdsa, size: 384, mode: '0400' }
    - name: locked SSH key
      openssh_keypair: { path: /srv/ssh/locked, size: 2048, passphrase: hunter2, comment: locked }
    - name: SSH key that is there
      openssh_keypair: { path: /srv/ssh/kept, type: ed25519 }
    - name: SSH key of another type
      openssh_keypair: { path: /srv/ssh/retyped, type: ecdsa }
    - name: SSH key that must stay
      openssh_keypair: { path: /srv/ssh/kept, type: rsa, regenerate: never }
    - name: SSH key that must match
      openssh_keypair: { path: /srv/ssh/kept, type: rsa, regenerate: fail }
    - name: lost public key
      openssh_keypair: { path: /srv/ssh/lonely, type: ed25519 }
    - name: new comment
      openssh_keypair: { path: /srv/ssh/renamed, type: ed25519, comment: new words }
    - name: unreadable SSH key
      openssh_keypair: { path: /srv/ssh/secret, type: ed25519 }
    - name: short SSH key
      openssh_keypair: { path: /srv/ssh/short, size: 512 }
    - name: removed SSH key
      openssh_keypair: { path: /srv/ssh/gone, state: absent }
