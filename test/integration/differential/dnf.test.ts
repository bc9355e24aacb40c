import { differential } from './scenario.js';

differential({ name: 'dnf', needsPython: true });
