import { readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { statIfReachable } from '../../../core/local-paths.js';
import { ModuleFailure } from '../../../engine/module.js';
import type { ControllerFiles } from '../../../template/templar.js';
import { sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { controllerContent, digestsOf } from '../../support/controller-file.js';
import { operand } from '../../support/host-path.js';
import { joinPath, listTree } from '../../support/list-tree.js';
import { digest, readPaths, SMALL_FILE, type PathState } from '../../support/read-path.js';
import type { FileSource } from './place-file.js';

/** One entry of a folder that is copied; `name` is its path from that folder. */
export type TreeItem = { readonly name: string } & (
  | { readonly kind: 'folder'; readonly mode?: number }
  | { readonly kind: 'link'; readonly text: string }
  | { readonly kind: 'file'; readonly source: FileSource }
);

export async function controllerSource(files: ControllerFiles, path: string, decrypt: boolean): Promise<FileSource> {
  const content = await controllerContent(files, path, decrypt);
  return { path, content, ...(await digestsOf(content)), mode: statSync(path).mode & 0o7777 };
}

/** From a path that was read with its SHA-1 checksum. */
export function hostSource({ path, checksum, targetStatus, content }: PathState): FileSource {
  if (!targetStatus) throw new ModuleFailure(`Source ${path} not found`);
  if (targetStatus.type !== 'file') throw new ModuleFailure(`Source ${path} is not a file`);
  if (!checksum) throw new ModuleFailure(`Source ${path} not readable`);
  const md5 = content && digest('md5', content);
  return {
    path,
    content: content ?? sh`cat ${operand(path)}`,
    sha1: checksum,
    md5,
    mode: targetStatus.mode,
    isOnHost: true,
  };
}

export interface WalkOptions {
  readonly decrypt: boolean;
  readonly followLinks: boolean;
}

export async function controllerTree(files: ControllerFiles, root: string, options: WalkOptions): Promise<TreeItem[]> {
  const items: TreeItem[] = [];
  const walk = async (folder: string, prefix: string, ancestors: readonly string[]): Promise<void> => {
    const entries = readdirSync(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))) {
      const [path, name] = [joinPath(folder, entry.name), prefix + entry.name];
      const target = statIfReachable(path);
      const leadsNowhere = !target || ancestors.includes(realpathSync(path));
      if (entry.isSymbolicLink() && (!options.followLinks || leadsNowhere)) {
        items.push({ name, kind: 'link', text: readlinkSync(path) });
      } else if (target?.isDirectory()) {
        items.push({ name, kind: 'folder' });
        await walk(path, `${name}/`, [...ancestors, realpathSync(path)]);
      } else if (target?.isFile()) {
        items.push({ name, kind: 'file', source: await controllerSource(files, path, options.decrypt) });
      } else {
        throw new ModuleFailure(`cannot copy ${path}: it is no file, folder or link`);
      }
    }
  };
  await walk(root, '', [realpathSync(root)]);
  return items;
}

export async function hostTree(host: HostReader, root: string, followLinks: boolean): Promise<TreeItem[]> {
  const { entries, problems } = await listTree(host, root, { follow: followLinks });
  if (problems.length > 0) throw new ModuleFailure(`Source ${root} not readable: ${problems[0]}`);
  const paths = entries.map(({ name }) => joinPath(root, name));
  const states = await readPaths(host, paths, { literal: true, checksum: 'sha1', contentUpTo: SMALL_FILE });
  return states.map((state, index): TreeItem => {
    const { name } = entries[index]!;
    const { link, targetStatus } = state;
    if (link && !(followLinks && targetStatus)) return { name, kind: 'link', text: link.text };
    if (targetStatus?.type === 'directory') return { name, kind: 'folder', mode: targetStatus.mode };
    return { name, kind: 'file', source: hostSource(state) };
  });
}
