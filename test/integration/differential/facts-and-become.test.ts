import { differential } from './scenario.js';

differential({ name: 'facts-and-become', volatile: ['src'], unsharedInCheckMode: ['checksum', 'dest'] });
