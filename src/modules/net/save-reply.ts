import { posix } from 'node:path';
import { ModuleFailure, type Inspection } from '../../engine/module.js';
import type { HostReader } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { convergeAttributes } from '../support/converge-file.js';
import { describeFile } from '../support/file-status.js';
import type { UrlResponse } from '../support/http/open-url.js';
import { joinPath } from '../support/list-tree.js';
import { readPath, type PathState } from '../support/read-path.js';
import { writeFile, type FileContent, type WriteOptions } from '../support/write-file.js';
import { fileNameIn } from './checksum.js';

/** `dest` itself, or if that is a folder the file in it that the reply names. */
export function replyPath(dest: PathState, reply: Pick<UrlResponse, 'url' | 'headers'>): string {
  if (dest.targetStatus?.type !== 'directory') return dest.path;
  const offered = /filename="?([^";]+)/.exec(reply.headers['content-disposition'] ?? '')?.[1];
  return joinPath(dest.path, offered ? posix.basename(offered) : fileNameIn(reply.url));
}

export function keepFile(state: PathState, options: WriteOptions, result: PlainRecord): Inspection {
  const plan = convergeAttributes(state, options, ({ status }) => describeFile(status));
  return { ...plan, result: { ...result, ...describeFile(state.status) } };
}

/** Plans to write what was downloaded unless it is there already. The result has `checksum_dest`. */
export async function planSave(
  host: HostReader,
  path: string,
  source: { readonly content: FileContent; readonly sha1: string },
  options: WriteOptions,
): Promise<Inspection> {
  const state = await readPath(host, path, { checksum: 'sha1', literal: true, flags: Boolean(options.attributes) });
  if (state.missingFolders.length > 0) throw new ModuleFailure(`Destination ${posix.dirname(path)} does not exist`);
  if (state.targetStatus?.type === 'directory') throw new ModuleFailure(`Destination ${path} is a directory`);
  const result = { checksum_dest: state.checksum ?? null };
  if (state.checksum === source.sha1) return keepFile(state, options, result);
  return {
    result,
    async apply(target) {
      const { status, backupFile } = await writeFile(target, state, source.content, options);
      return { ...describeFile(status), backup_file: backupFile };
    },
  };
}
