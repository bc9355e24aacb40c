export const factsAndBecome = {
  name: 'facts-and-become',
  volatile: ['src'],
  unsharedInCheckMode: ['checksum', 'dest'],
};
