import { differential } from './scenario.js';

differential({ name: 'mounts', kind: 'node' });
