// Files are listed, and systemd is not asked: it knows nothing of a unit that is not installed, or of a new drop-in.
import { posix } from 'node:path';
import { sh } from '../../transport/command.js';
import type { Question } from '../../transport/question.js';
import { ADOPTED_MARK } from '../spec/adoption.js';
import { CONTAINERD_UNIT, ETCD_UNIT, KUBELET_UNIT } from '../spec/layout.js';
import { parseStat, statusOf } from './stat.js';

/** In systemd's order: a file hides those of its name in the later folders. */
const UNIT_FOLDERS = [
  ...['/etc', '/run'].map((root) => `${root}/systemd/system.control`),
  ...['/etc', '/run', '/usr/local/lib', '/usr/lib', '/lib'].map((root) => `${root}/systemd/system`),
];

export interface DropIn {
  readonly unit: string;
  readonly path: string;
  /** It was written after tsprov took the host's cluster over. */
  readonly followsTakeover: boolean;
}

export const LIST_DROP_INS: Question = statusOf(
  "the units' drop-ins",
  sh`${ADOPTED_MARK} ${[ETCD_UNIT, CONTAINERD_UNIT, KUBELET_UNIT].flatMap((unit) =>
    UNIT_FOLDERS.map((folder) => sh`${`${folder}/${unit}.d`}/*.conf`),
  )}`,
);

/** Those that have an effect. An empty one, or a link to /dev/null, only hides others. */
export function parseDropIns(output: string): DropIn[] {
  const files = parseStat(output);
  const takeover = files.find(({ path }) => path === ADOPTED_MARK);
  const seen = new Set<string>();
  return files.flatMap(({ path, size, modifiedSeconds }) => {
    const unit = posix.basename(posix.dirname(path), '.d');
    const name = `${unit}/${posix.basename(path)}`;
    if (path === ADOPTED_MARK || seen.has(name)) return [];
    seen.add(name);
    return size > 0 ? { unit, path, followsTakeover: modifiedSeconds > (takeover?.modifiedSeconds ?? Infinity) } : [];
  });
}
