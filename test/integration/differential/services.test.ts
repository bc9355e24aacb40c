import { differential } from './scenario.js';

differential({ name: 'services', volatile: ['status'] });
