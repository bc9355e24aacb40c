import { differential } from './scenario.js';

differential({ name: 'pip', needsPython: true, volatile: ['stdout', 'stderr', 'cmd'] });
