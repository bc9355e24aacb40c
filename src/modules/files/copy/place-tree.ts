import { ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { script, sh } from '../../../transport/command.js';
import { applyTogether } from '../../support/apply-together.js';
import { byRunning } from '../../support/combine.js';
import { convergeAttributes } from '../../support/converge-file.js';
import { chownCommand, initialAttributes } from '../../support/file-attributes.js';
import { makeFolders } from '../../support/folders.js';
import { operand } from '../../support/host-path.js';
import { joinPath } from '../../support/list-tree.js';
import { placeLink } from '../../support/place-link.js';
import { entryOf, readPath, readPaths, type PathState } from '../../support/read-path.js';
import { comparisonOptions, folderAttributes, planFile, type Placement } from './place-file.js';
import type { TreeItem } from './sources.js';

export interface SourceTree {
  readonly path: string;
  /** Each folder comes before its content. */
  readonly items: readonly TreeItem[];
  /** A tree that is on the host already keeps its own modes, and `mode` is for `dest` alone. */
  readonly onHost?: { readonly rootMode: number | undefined };
}

/** Plans to put a folder's content below `dest`. Nothing that is there already is removed. */
export async function placeTree(tree: SourceTree, placement: Placement, context: ModuleContext): Promise<Inspection> {
  const root = await readPath(context.host, placement.dest);
  const paths = tree.items.map(({ name }) => joinPath(root.path, name));
  const states = await readPaths(context.host, paths, { ...comparisonOptions(placement, context), literal: true });
  const parts = tree.items.map((item, index) => planItem(item, states[index]!, placement));
  const rootMode = tree.onHost?.rootMode;
  const folders = { ...folderAttributes(placement), ...(rootMode !== undefined && { mode: BigInt(rootMode) }) };
  const creation = root.status
    ? undefined
    : byRunning(makeFolders([...root.missingFolders, root.path], folders, root.umask));
  const ownAttributes = { ...placement, mode: placement.mode === 'preserve' ? undefined : placement.mode };
  const finish = root.status
    ? convergeAttributes(entryOf(root, true), ownAttributes)
    : byRunning(script([sh`:`, initialAttributes(root, ownAttributes, true)]));
  const result = { dest: tree.onHost ? root.path : joinPath(root.path, ''), src: tree.path };
  const steps = [creation, ...parts, tree.onHost && finish];
  const changes = steps.flatMap((step) => step?.apply ?? []);
  if (changes.length === 0) return { result };
  return { result, diffs: steps.flatMap((step) => step?.diffs ?? []), apply: (host) => applyTogether(host, changes) };
}

function planItem(item: TreeItem, state: PathState, placement: Placement): Inspection {
  if (item.kind === 'file') {
    const ownMode = state.status ? undefined : 'preserve';
    const mode = item.source.isOnHost ? ownMode : placement.mode;
    return planFile(item.source, state, { ...placement, mode, isInTree: true });
  }
  if (item.kind === 'link') {
    if (state.status?.type === 'directory') throw new ModuleFailure(`cannot link ${state.path}: it is a directory`);
    if (state.link?.text === item.text) return {};
    return byRunning(placeLink('symbolic', item.text, state.path), chownCommand(placement, sh`${operand(state.path)}`));
  }
  const wanted = folderAttributes(placement);
  if (state.targetStatus?.type === 'directory') return convergeAttributes(entryOf(state, true), wanted);
  if (state.status) throw new ModuleFailure(`${state.path} already exists as a ${state.status.type}`);
  const mode = wanted.mode ?? (item.mode === undefined ? undefined : BigInt(item.mode));
  return byRunning(makeFolders([state.path], { ...wanted, mode }, state.umask));
}
