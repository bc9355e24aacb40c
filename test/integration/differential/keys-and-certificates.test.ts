import { differential } from './scenario.js';

differential({
  name: 'keys-and-certificates',
  kind: 'ssh',
  volatile: ['fingerprint', 'public_key', 'backup_file', 'serial_number', 'notBefore', 'notAfter'],
  unshared: ['comment'],
});
