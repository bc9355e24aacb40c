import { inCollection } from '../../filters/ansible/arguments.js';
import type { Test } from '../../plugins.js';
import { fileTests } from './files.js';
import { generalTests } from './general.js';
import { networkTests } from './network.js';
import { resultTests } from './results.js';

export const ansibleTests: Record<string, Test> = {
  ...fileTests,
  ...generalTests,
  ...resultTests,
  ...inCollection(networkTests, 'ansible.utils'),
};
