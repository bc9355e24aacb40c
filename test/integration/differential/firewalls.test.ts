import { differential } from './scenario.js';

differential({ name: 'firewalls', needsPython: true, volatile: ['msg', 'commands'], unshared: ['msg'] });
