import { differential } from './scenario.js';

differential({ name: 'firewalld-running', needsPython: true, volatile: ['msg'], unsharedInCheckMode: ['msg'] });
