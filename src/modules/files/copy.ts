import { statSync } from 'node:fs';
import { posix } from 'node:path';
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import {
  defineModule,
  ModuleFailure,
  type Inspection,
  type ModuleContext,
  type ReadContext,
} from '../../engine/module.js';
import { PyBytes } from '../../values/bytes.js';
import { dumpJson } from '../../values/json.js';
import { pyStr } from '../../values/text.js';
import { isDict, LazyDict, type Value } from '../../values/value.js';
import { digestsOf, findControllerFile } from '../support/controller-file.js';
import { encodeText } from '../../values/codecs.js';
import { joinPath } from '../support/list-tree.js';
import { readPath, SMALL_FILE, type PathState } from '../support/read-path.js';
import { placeFile, placementArguments, readDestination, type FileSource } from './copy/place-file.js';
import { placeTree } from './copy/place-tree.js';
import { controllerSource, controllerTree, hostSource, hostTree, type TreeItem } from './copy/sources.js';

const copyArguments = {
  src: { type: 'path' },
  content: { type: 'raw' },
  ...placementArguments,
  remote_src: { type: 'bool', default: false },
  local_follow: { type: 'bool' },
  decrypt: { type: 'bool', default: true },
  checksum: { type: 'str' },
} as const satisfies ArgumentSpecs;

type CopyRequest = Arguments<typeof copyArguments>;

export const copyModule = defineModule({
  name: 'ansible.builtin.copy',
  summary: 'Puts a file, a folder or given text on the host.',
  listsDiffs: true,
  refusals: { dest: 'dest is required' },
  arguments: copyArguments,

  firstReads: (args, context) =>
    Promise.all([
      args.remote_src && args.src && readSource(args.src, context),
      readDestination(args.src, args, context),
    ]),

  async inspect(args, context) {
    const { src, content = null } = args;
    if (args.dest === '') throw new ModuleFailure('dest is required');
    if (src && content !== null) throw new ModuleFailure('src and content are mutually exclusive');
    if (src) return args.remote_src ? copyOnHost(src, args, context) : copyFromController(src, args, context);
    if (content === null) throw new ModuleFailure('src (or content) is required');
    const bytes = contentBytes(content);
    return copyFile({ path: undefined, content: bytes, ...(await digestsOf(bytes)), mode: 0o600 }, args, context);
  },
});

function contentBytes(content: Value): Buffer {
  if (content instanceof PyBytes) return content.bytes;
  const isData = Array.isArray(content) || isDict(content) || content instanceof LazyDict;
  return encodeText(isData ? dumpJson(content) : pyStr(content));
}

function copyFile(source: FileSource, args: CopyRequest, context: ModuleContext): Promise<Inspection> {
  if (args.checksum && args.checksum !== source.sha1) {
    const result = { checksum: source.sha1, expected_checksum: args.checksum };
    throw new ModuleFailure('Copied file does not match the expected checksum. Transfer failed.', result);
  }
  return placeFile(source, args, context);
}

async function copyFromController(src: string, args: CopyRequest, context: ModuleContext): Promise<Inspection> {
  const { files } = context.templar;
  const path = findControllerFile(files, 'files', src);
  if (!statSync(path).isDirectory()) return copyFile(await controllerSource(files, path, args.decrypt), args, context);
  const items = await controllerTree(files, path, { decrypt: args.decrypt, followLinks: args.local_follow ?? true });
  const [only] = items;
  if (!only) return { result: { dest: joinPath(args.dest, ''), src: path } };
  if (items.length === 1 && only.kind === 'file' && src.endsWith('/')) {
    return copyFile(only.source, { ...args, dest: joinPath(args.dest, '') }, context);
  }
  return placeTree({ path, items: asNamed(src, items) }, args, context);
}

function readSource(src: string, { host }: ReadContext): Promise<PathState> {
  return readPath(host, src, { checksum: 'sha1', contentUpTo: SMALL_FILE });
}

async function copyOnHost(src: string, args: CopyRequest, context: ModuleContext): Promise<Inspection> {
  const state = await readSource(src, context);
  if (state.targetStatus?.type !== 'directory') return copyFile(hostSource(state), args, context);
  const items = await hostTree(context.host, state.path, args.local_follow ?? false);
  const { path, targetStatus } = state;
  const onHost = { rootMode: path.endsWith('/') ? targetStatus.mode : undefined };
  return placeTree({ path, items: asNamed(path, items, targetStatus.mode), onHost }, args, context);
}

/** Without a final slash the folder itself is copied, not only its content. */
function asNamed(src: string, items: TreeItem[], mode?: number): TreeItem[] {
  if (src.endsWith('/')) return items;
  const name = posix.basename(src);
  return [{ name, kind: 'folder', mode }, ...items.map((item) => ({ ...item, name: `${name}/${item.name}` }))];
}
