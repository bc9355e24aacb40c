import { differential } from './scenario.js';

differential({
  name: 'pacman-and-zypper',
  kind: 'ssh',
  unshared: ['msg', 'cmd', 'stdout', 'stderr'],
  unordered: ['packages'],
});
