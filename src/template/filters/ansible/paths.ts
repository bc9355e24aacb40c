import { posix } from 'node:path';
import { expectText } from '../../../values/callable.js';
import {
  basename,
  dirname,
  expandUser,
  expandVariables,
  globFiles,
  joinPath,
  normalizePath,
  realPath,
} from '../../../values/paths.js';
import { tuple, type Value } from '../../../values/value.js';
import { defineFilter, type Filter, type PluginTraits } from '../../plugins.js';
import { asList, expectList, invalid, simpleFilter } from './arguments.js';

function pathFilter(convert: (path: string) => Value, traits?: PluginTraits): Filter {
  return defineFilter({}, (input) => convert(expectText(input, 'a path')), traits);
}

function somePaths(values: readonly Value[]): string[] {
  if (values.length === 0) invalid('expected at least one path');
  return values.map((value) => expectText(value, 'a path'));
}

function splitExtension(path: string): Value {
  const extension = /^\.*[^.].*(\.[^.]*)$/s.exec(basename(path))?.[1] ?? '';
  return tuple([path.slice(0, path.length - extension.length), extension]);
}

function commonPath(paths: readonly string[]): string {
  const roots = new Set(paths.map((path) => (path.startsWith('/') ? '/' : '')));
  if (roots.size > 1) invalid("Can't mix absolute and relative paths");
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((part) => part !== '' && part !== '.'));
  const fork = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return [...roots].join('') + (fork === -1 ? first : first.slice(0, fork)).join('/');
}

function splitWindowsPath(path: string): { drive: string; folder: string; name: string } {
  const [, drive = '', folder = '', name = ''] =
    /^([\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?|.:)?(.*[\\/])?(.*)$/s.exec(path) ?? [];
  return { drive, folder, name };
}

export const pathFilters: Record<string, Filter> = {
  basename: pathFilter(basename),
  dirname: pathFilter(dirname),
  normpath: pathFilter(normalizePath),
  splitext: pathFilter(splitExtension),
  expanduser: pathFilter(expandUser),
  expandvars: pathFilter(expandVariables),
  realpath: pathFilter(realPath, { volatile: true }),
  fileglob: pathFilter(globFiles, { volatile: true }),
  relpath: defineFilter({ start: null }, (input, { start }) => {
    return posix.relative(expectText(start ?? '.', 'start'), expectText(input, 'a path')) || '.';
  }),
  path_join: simpleFilter((input) => joinPath(...somePaths(asList(input)))),
  commonpath: simpleFilter((input) => commonPath(somePaths(expectList(input)))),
  win_basename: pathFilter((path) => splitWindowsPath(path).name),
  win_dirname: pathFilter((path) => {
    const { drive, folder } = splitWindowsPath(path);
    return drive + folder.replace(/(?<=[^\\/])[\\/]+$/, '');
  }),
  win_splitdrive: pathFilter((path) => {
    const { drive, folder, name } = splitWindowsPath(path);
    return tuple([drive, folder + name]);
  }),
};
