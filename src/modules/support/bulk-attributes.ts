import { script, sh, type Command } from '../../transport/command.js';
import {
  attributeChanges,
  chmodCommand,
  chownCommand,
  flagsCommand,
  labelCommand,
  type AttributeChange,
  type FileAttributes,
} from './file-attributes.js';
import { operand } from './host-path.js';
import type { FileEntry } from './read-path.js';

const PATHS_PER_COMMAND = 200;
const ORDER: readonly AttributeChange['name'][] = ['secontext', 'owner', 'group', 'mode', 'attributes'];

export function inChunks<Item>(items: readonly Item[], size = PATHS_PER_COMMAND): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Sets attributes on many entries with few processes; undefined if none differs. */
export function bulkAttributeCommand(entries: readonly FileEntry[], wanted: FileAttributes): Command | undefined {
  const groups = new Map<string, { change: AttributeChange; paths: string[] }>();
  // Content comes before its folder, whose new mode may shut the user out.
  for (const entry of entries.toReversed()) {
    for (const change of attributeChanges(entry, wanted)) {
      const key = `${change.name} ${change.after}`;
      if (!groups.has(key)) groups.set(key, { change, paths: [] });
      groups.get(key)!.paths.push(operand(entry.path));
    }
  }
  if (groups.size === 0) return undefined;
  const ordered = [...groups.values()].sort((a, b) => ORDER.indexOf(a.change.name) - ORDER.indexOf(b.change.name));
  return script(
    ordered.flatMap(({ change, paths }) => inChunks(paths).map((chunk) => setter(change, wanted, sh`${chunk}`))),
  );
}

function setter({ name, after }: AttributeChange, wanted: FileAttributes, files: Command): Command | undefined {
  if (name === 'mode') return chmodCommand(parseInt(after, 8), files);
  if (name === 'secontext') return labelCommand(wanted, files);
  return name === 'attributes' ? flagsCommand(wanted, files) : chownCommand({ [name]: after }, files);
}
