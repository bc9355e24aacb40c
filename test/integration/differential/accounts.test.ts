import { differential } from './scenario.js';

differential({ name: 'accounts', volatile: ['ssh_fingerprint', 'ssh_public_key'], unshared: ['stderr'] });
