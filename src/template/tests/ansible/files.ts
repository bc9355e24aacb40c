import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { expectText } from '../../../values/callable.js';
import { statusOf } from '../../../values/paths.js';
import { isVaultText } from '../../../values/vault/envelope.js';
import { defineTest, REQUIRED, type Test } from '../../plugins.js';
import { invalid } from '../../filters/ansible/arguments.js';

function pathTest(holds: (path: string) => boolean | undefined): Test {
  return defineTest({}, (input) => holds(expectText(input, 'a path')) ?? false, { volatile: true });
}

const directory = pathTest((path) => statusOf(path)?.isDirectory());
const file = pathTest((path) => statusOf(path)?.isFile());
const link = pathTest((path) => statusOf(path, lstatSync)?.isSymbolicLink());
const abs = pathTest((path) => path.startsWith('/'));
const mount = pathTest((path) => {
  const [own, parent] = [statusOf(path, lstatSync), statusOf(`${path}/..`)];
  return own && parent && !own.isSymbolicLink() && (own.dev !== parent.dev || own.ino === parent.ino);
});
const sameFile = defineTest(
  { f2: REQUIRED },
  (input, { f2 }) => {
    const [first, second] = [input, f2].map((value) => {
      const path = expectText(value, 'a path');
      const { dev, ino } = statusOf(path) ?? invalid(`No such file or directory: '${path}'`);
      return `${dev}:${ino}`;
    });
    return first === second;
  },
  { volatile: true },
);
const vaultedFile = pathTest((path) => {
  if (!statusOf(path)?.isFile()) invalid(`Cannot test if the file '${path}' is a vault: there is no such file`);
  const start = Buffer.alloc(32);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return isVaultText(start);
});

/** These look at the controller's files, not the host's. */
export const fileTests: Record<string, Test> = {
  exists: pathTest((path) => statusOf(path) !== undefined),
  link_exists: pathTest((path) => statusOf(path, lstatSync) !== undefined),
  directory,
  is_dir: directory,
  file,
  is_file: file,
  link,
  is_link: link,
  abs,
  is_abs: abs,
  mount,
  is_mount: mount,
  same_file: sameFile,
  is_same_file: sameFile,
  vaulted_file: vaultedFile,
};
