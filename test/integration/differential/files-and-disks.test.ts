import { differential } from './scenario.js';

differential({
  name: 'files-and-disks',
  kind: 'ssh',
  volatile: ['size'],
  unordered: ['archived', 'expanded_paths'],
  unshared: ['msg', 'commands', 'messages'],
  unsharedInCheckMode: ['archived', 'dest_state', 'state', 'change'],
});
