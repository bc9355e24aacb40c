import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { inChunks } from '../support/bulk-attributes.js';
import type { FileStatus } from '../support/file-status.js';
import { joinPath, listTree } from '../support/list-tree.js';
import { CONTENT_LIMIT, readPaths } from '../support/read-path.js';
import { readChecksums } from './find/checksums.js';
import { entryTest, findArguments, hasContent, type FindRequest } from './find/criteria.js';
import { statusFields } from './status-fields.js';

interface Found {
  /** The one of `paths` that it was found in. */
  readonly root: string;
  readonly path: string;
  readonly status: FileStatus;
}

const FILES_PER_READ = 50;

export const findModule = defineModule({
  name: 'ansible.builtin.find',
  summary: 'Lists the files that meet some criteria.',
  arguments: findArguments,

  async inspect(request, { host, emit }) {
    const { limit = Infinity } = request;
    if (limit <= 0) throw new ModuleFailure(`limit cannot be ${limit} (use None for unlimited)`);
    const now = request.age === undefined ? 0 : Number((await host.read(sh`date +%s`)).stdout) + 1;
    const isWanted = entryTest(request, now);
    const { entries, examined, skipped } = await listRoots(host, request);
    const matches = await withContents(
      host,
      entries.filter(({ path, status }) => isWanted(path, status)),
      request,
      skipped,
    );
    for (const [path, cause] of skipped) emit({ type: 'warning', message: `Skipped '${path}': ${cause}` });
    const listed = matches.slice(0, limit);
    const summed = listed.filter(({ status }) => request.get_checksum && status.type === 'file');
    const checksums = await readChecksums(host, summed, request.checksum_algorithm);
    const files = listed.map(({ path, status }) =>
      statusFields(path, status, {
        pw_name: status.owner ?? '',
        gr_name: status.group ?? '',
        checksum: checksums.get(path),
      }),
    );
    const incomplete = skipped.size > 0 ? 'Not all paths examined, check warnings for details' : 'All paths examined';
    const msg = files.length === limit ? 'Limit of matches reached' : incomplete;
    return { result: { files, matched: files.length, examined, msg, skipped_paths: new Map(skipped) } };
  },
});

async function listRoots(
  host: HostReader,
  request: FindRequest,
): Promise<{ entries: Found[]; examined: number; skipped: Map<string, string> }> {
  const lists: Found[][] = [];
  const skipped = new Map<string, string>();
  const deepest = request.depth || Infinity;
  // Ansible counts one level more than it searches.
  const depth = request.recurse ? request.depth && request.depth + 1 : 1;
  let examined = 0;
  for (const { path: root, targetStatus } of await readPaths(host, request.paths)) {
    if (targetStatus?.type !== 'directory') {
      skipped.set(root, `'${root}' is not a directory`);
      continue;
    }
    const { entries, problems } = await listTree(host, root, { depth: depth || undefined, follow: request.follow });
    for (const problem of problems) {
      const [, folder] = /^find: '?\.\/(.+?)'?: [^:]+$/.exec(problem) ?? [];
      const path = folder === undefined ? root : joinPath(root, folder);
      skipped.set(path, [skipped.get(path), problem].filter(Boolean).join('\n'));
    }
    examined += entries.length;
    const inReach = entries.filter(({ name }) => name.split('/').length <= deepest);
    lists.push(inWalkOrder(inReach.map(({ name, status }) => ({ root, path: joinPath(root, name), status }))));
  }
  return { entries: lists.flat(), examined, skipped };
}

/** A folder's files, then its folders, then what is in each of those. */
function inWalkOrder(entries: readonly Found[]): Found[] {
  const ranks = new Map<string, number>();
  const keyed = entries.map((entry, index) => {
    ranks.set(entry.path, index + 1);
    const parentRank = ranks.get(entry.path.slice(0, entry.path.lastIndexOf('/'))) ?? 0;
    return { entry, key: parentRank * 2 + Number(entry.status.type === 'directory') };
  });
  return keyed.sort((a, b) => a.key - b.key).map(({ entry }) => entry);
}

/** Applies `contains`. What cannot be decoded goes into `skipped`. */
async function withContents(
  host: HostReader,
  entries: readonly Found[],
  request: FindRequest,
  skipped: Map<string, string>,
): Promise<Found[]> {
  const contains = request.file_type === 'file' ? request.contains : undefined;
  if (contains === undefined) return [...entries];
  const kept: Found[] = [];
  for (const chunk of inChunks(entries, FILES_PER_READ)) {
    const states = await readPaths(
      host,
      chunk.map(({ path }) => path),
      { literal: true, contentUpTo: CONTENT_LIMIT },
    );
    for (const [index, entry] of chunk.entries()) {
      const { content } = states[index]!;
      const verdict = content && hasContent(entry.path, content, contains, request);
      if (typeof verdict === 'object') skipped.set(entry.root, verdict.problem);
      if (verdict === true) kept.push(entry);
    }
  }
  return kept;
}
