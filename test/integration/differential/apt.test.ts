import { differential } from './scenario.js';

differential({ name: 'apt', volatile: ['stdout', 'stderr', 'cache_update_time'] });
