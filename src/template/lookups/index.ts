import { inCollection } from '../filters/ansible/arguments.js';
import type { Lookup } from '../plugins.js';
import { fileTree } from './file-tree.js';
import { fileLookups } from './files.js';
import { communityLoopLookups, loopLookups } from './loops.js';
import { password, randomString } from './passwords.js';
import { programLookups } from './programs.js';
import { tableLookups } from './tables.js';
import { mergeVariables, variableLookups } from './variables.js';

function withSideEffects(lookups: Record<string, Lookup>): Record<string, Lookup> {
  return Object.fromEntries(
    Object.entries(lookups).map(([name, lookup]) => [name, { ...lookup, hasSideEffects: true }]),
  );
}

export const ansibleLookups: Record<string, Lookup> = {
  ...fileLookups,
  ...loopLookups,
  ...withSideEffects({ ...programLookups, password }),
  ...tableLookups,
  ...variableLookups,
  ...inCollection(
    {
      ...communityLoopLookups,
      filetree: fileTree,
      merge_variables: mergeVariables,
      ...withSideEffects({ random_string: randomString }),
    },
    'community.general',
  ),
};
