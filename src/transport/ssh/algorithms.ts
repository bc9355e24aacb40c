import type { Algorithms, CipherAlgorithm, KexAlgorithm, MacAlgorithm, ServerHostKeyAlgorithm } from 'ssh2';
import type { SshConfig } from './config.js';
import { NeedsSystemSsh } from './hop.js';
import type { KnownKey } from './known-hosts.js';

// The modern algorithms that ssh2 has, fastest first.
const KEY_EXCHANGES: readonly KexAlgorithm[] = [
  'curve25519-sha256',
  'curve25519-sha256@libssh.org',
  'ecdh-sha2-nistp256',
  'ecdh-sha2-nistp384',
  'ecdh-sha2-nistp521',
  'diffie-hellman-group14-sha256',
  'diffie-hellman-group16-sha512',
  'diffie-hellman-group-exchange-sha256',
];
const CIPHERS: readonly CipherAlgorithm[] = [
  'aes128-gcm@openssh.com',
  'aes256-gcm@openssh.com',
  'aes128-ctr',
  'aes192-ctr',
  'aes256-ctr',
  'chacha20-poly1305@openssh.com',
];
const MACS: readonly MacAlgorithm[] = [
  'hmac-sha2-256-etm@openssh.com',
  'hmac-sha2-512-etm@openssh.com',
  'hmac-sha2-256',
  'hmac-sha2-512',
];
const HOST_KEYS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

/** Those that ssh_config allows too. Key types known for the host come first, or its key would look changed. */
export function algorithmsFor(config: SshConfig, known: readonly KnownKey[]): Algorithms {
  const allowed = <Name extends string>(option: string, names: readonly Name[]): Name[] => {
    const configured = config.get(option)?.split(',');
    const common = names.filter((name) => configured?.includes(name) ?? true);
    if (common.length === 0) throw new NeedsSystemSsh();
    return common;
  };
  const knownTypes = new Set(known.filter(({ marker }) => !marker).map(({ type }) => type));
  const rank = (name: string): number => (knownTypes.has(name.startsWith('rsa-') ? 'ssh-rsa' : name) ? 0 : 1);
  return {
    kex: allowed('kexalgorithms', KEY_EXCHANGES),
    cipher: allowed('ciphers', CIPHERS),
    hmac: allowed('macs', MACS),
    serverHostKey: allowed('hostkeyalgorithms', HOST_KEYS).toSorted((a, b) => rank(a) - rank(b)),
  };
}
