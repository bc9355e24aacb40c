import { defineModule, ModuleFailure, type Inspection, type ReadContext } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { bulkAttributeCommand } from '../support/bulk-attributes.js';
import { initialAttributes, sidesDiff } from '../support/file-attributes.js';
import { describeFile, stateName } from '../support/file-status.js';
import { makeFolders } from '../support/folders.js';
import { hostPath, operand } from '../support/host-path.js';
import { joinPath, listTree, type Tree } from '../support/list-tree.js';
import { mustSucceed } from '../support/must-succeed.js';
import { readingEarly } from '../support/read-early.js';
import { entryOf, readPath, readPaths, type FileEntry, type PathState } from '../support/read-path.js';
import { planChange } from './file/change.js';
import { inspectHardLink, inspectSymbolicLink } from './file/links.js';
import { warnOfUnknownOwners } from './file/owners.js';
import { fileArguments, type FileRequest } from './file/request.js';
import { timeChanges } from './file/times.js';

export const fileModule = defineModule({
  name: 'ansible.builtin.file',
  summary: 'Makes or removes a folder, a link or an empty file, and sets its attributes.',
  arguments: fileArguments,

  firstReads: (request, context) => Promise.all([warnOfUnknownOwners(request, context), inspectTree(request, context)]),

  async inspect(request, context) {
    if (request.path === '' && request.state !== 'absent') throw new ModuleFailure('path is empty');
    if (request._diff_peek !== undefined) return peek(context.host, request.path);
    await warnOfUnknownOwners(request, context);
    return inspectTree(request, context);
  },
});

/** With `recurse`, the listing of the folder shares the first round trip. */
function inspectTree(request: FileRequest, context: ReadContext): Promise<Inspection> {
  if (!request.recurse) return inspectPath(request, context);
  const host = readingEarly(context.host, (early) => listContents(early, request));
  return inspectPath(request, { ...context, host });
}

function listContents(host: HostReader, { path, follow }: FileRequest): Promise<Tree> {
  return listTree(host, hostPath(path), { follow });
}

async function inspectPath(request: FileRequest, context: ReadContext): Promise<Inspection> {
  if (request.state) checkOptions(request, request.state);
  if (request.state === 'link') return inspectSymbolicLink(request, context);
  if (request.state === 'hard') return inspectHardLink(request, context);

  const state = await readPath(context.host, request.path, { flags: Boolean(request.attributes) });
  const wanted = request.state ?? (state.status ? stateName(state.status) : request.recurse ? 'directory' : 'file');
  checkOptions(request, wanted);
  switch (wanted) {
    case 'absent':
      return inspectAbsent(state, context);
    case 'directory':
      return inspectFolder(entryOf(state, request.follow), state, request, context);
    case 'touch':
      return inspectTouch(state, request);
    case 'file':
      return inspectExisting(entryOf(state, request.follow), request);
    case 'link':
      return inspectSymbolicLink(request, context);
    case 'hard':
      return inspectHardLink(request, context);
  }
}

function checkOptions({ recurse, src, path }: FileRequest, state: string): void {
  if (recurse && state !== 'directory')
    throw new ModuleFailure("recurse option requires state to be 'directory'", { path });
  if (src && state !== 'link' && state !== 'hard') {
    throw new ModuleFailure("src option requires state to be 'link' or 'hard'", { path });
  }
}

async function peek(host: HostReader, path: string): Promise<Inspection> {
  const { stdoutBytes } = await host.read(sh`[ ! -f ${hostPath(path)} ] || head -c 8192 -- ${hostPath(path)}`);
  return { result: { path, appears_binary: stdoutBytes.includes(0) } };
}

/** What would go with a folder. */
async function contentOfFolder(host: HostReader, path: string): Promise<Record<'directories' | 'files', string[]>> {
  const { entries } = await listTree(host, path);
  const paths = (areFolders: boolean): string[] =>
    entries
      .filter(({ status }) => (status.type === 'directory') === areFolders)
      .map(({ name }) => joinPath(path, name));
  return { directories: paths(true), files: paths(false) };
}

async function inspectAbsent({ path, status }: PathState, context: ReadContext): Promise<Inspection> {
  const result = { path, state: 'absent' };
  if (!status || path === '') return { result };
  const isListed = context.diffMode && status.type === 'directory';
  const content = isListed ? { path_content: await contentOfFolder(context.host, path) } : {};
  const sides = { before: { path, ...content, state: stateName(status) }, after: { path, state: 'absent' } };
  return {
    result: { ...result, ...describeFile(status) },
    diffs: [sidesDiff(sides)],
    registeredDiff: sides,
    async apply(host) {
      mustSucceed(await host.run(sh`exec rm -rf ${operand(path)}`), `remove ${path}`);
      return { ...Object.fromEntries(Object.keys(describeFile(status)).map((key) => [key, undefined])), ...result };
    },
  };
}

function inspectExisting(entry: FileEntry, request: FileRequest): Inspection {
  const { path, status } = entry;
  const current = stateName(status);
  if (current !== 'file' && current !== 'hard') {
    throw new ModuleFailure(`file (${path}) is ${current}, cannot continue`, {
      path,
      state: current,
      ...describeFile(status),
    });
  }
  return planChange({ subject: entry, result: { path }, adjusted: entry }, request);
}

function inspectTouch(state: PathState, request: FileRequest): Inspection {
  const result = { dest: state.path };
  if (state.status) return planChange({ subject: state, result, adjusted: entryOf(state, request.follow) }, request);
  const file = operand(state.path);
  // Only a file that this has made is removed again: the path may be one that could not be looked at.
  const command = script([
    sh`[ -e ${file} ] && fresh= || fresh=1; true >>${file} || exit`,
    sh`(:
${initialAttributes(state, request, false)}
) || { failure=$?; [ -z "$fresh" ] || rm -f ${file}; exit $failure; }`,
  ]);
  const creation = { command, field: 'state', before: 'absent', after: 'touch' };
  return planChange({ subject: state, result, creation, adjusted: state }, request);
}

async function inspectFolder(
  entry: FileEntry,
  { missingFolders }: PathState,
  request: FileRequest,
  { host }: ReadContext,
): Promise<Inspection> {
  const { path, status, umask } = entry;
  const result = { path };
  if (!status) {
    const command = makeFolders([...missingFolders, path], request, umask);
    const creation = { command, field: 'state', before: 'absent', after: 'directory' };
    return planChange({ subject: entry, result, creation, adjusted: entry }, request);
  }
  if (status.type !== 'directory') {
    throw new ModuleFailure(`${path} already exists as a ${stateName(status)}`, { path, ...describeFile(status) });
  }
  const contents = request.recurse ? await contentsCommand(host, entry, request) : undefined;
  return planChange({ subject: entry, result, adjusted: entry, finally: contents }, request);
}

/** What brings everything below a folder in line; undefined if nothing differs. */
async function contentsCommand(
  host: HostReader,
  folder: FileEntry,
  request: FileRequest,
): Promise<Command | undefined> {
  const { entries: found } = await listContents(host, request);
  let entries: FileEntry[] = found.map(({ name, status }) => ({
    path: joinPath(folder.path, name),
    status,
    umask: folder.umask,
  }));
  const pathsOf = (some: readonly FileEntry[]): string[] => some.map(({ path }) => path);
  if (request.attributes) entries = await readPaths(host, pathsOf(entries), { literal: true, flags: true });
  const links = request.follow ? entries.filter(({ status }) => status?.type === 'link') : [];
  const targets = (await readPaths(host, pathsOf(links), { literal: true })).map((link) => entryOf(link, true));

  const all = [...entries, ...targets];
  const times = all
    .filter(({ status }) => status && status.type !== 'link')
    .flatMap((entry) => timeChanges(entry, request).map(({ command }) => command));
  const attributes = bulkAttributeCommand(all, request);
  return attributes || times.length > 0 ? script([attributes, ...times]) : undefined;
}
