import { differential } from './scenario.js';

differential({
  name: 'pip',
  needsPython: true,
  volatile: ['stdout', 'stderr', 'cmd'],
  unsharedInCheckMode: ['cmd', 'name', 'version', 'state', 'requirements', 'virtualenv', 'stdout', 'stderr'],
});
