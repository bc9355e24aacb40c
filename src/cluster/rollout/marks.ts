// A node is marked from just before a restart until it serves again, so that no later run risks a second one.
import { script, sh, type Command } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { searchFor } from '../../transport/question.js';
import { PART_NAMES, type PartName } from '../components/part.js';
import { unverifiedMark } from '../hosts/units.js';
import { STATE_DIR } from '../spec/layout.js';
import { PARTS } from './parts.js';
import { CHECKS, type Check, type NodeView } from './view.js';

const markOf = (part: PartName): string => unverifiedMark(PARTS[part].key);

export const READ_MARKS = searchFor(
  'the marks of unfinished restarts',
  script(PART_NAMES.map((part) => sh`! excused=$(cat ${markOf(part)}) || echo ${part} $excused`)),
);

export function parseMarks(output: string): Pick<NodeView, 'marked' | 'excused'> {
  const marks = nonEmptyLines(output).map((line) => line.split(' '));
  return {
    marked: PART_NAMES.filter((part) => marks.some(([name]) => name === part)),
    excused: marks.length > 0 ? CHECKS.filter((check) => marks.every(([, ...excused]) => excused.includes(check))) : [],
  };
}

/** Each holds the checks that the node failed before. There is none unless `first` has succeeded. */
export function mark(parts: readonly PartName[], excused: readonly Check[], first: Command): Command {
  const marks = parts.map(markOf);
  return script([
    sh`set -e; mkdir -p ${STATE_DIR}`,
    first,
    ...marks.map((path) => sh`echo ${excused} > ${path}`),
    sh`sync ${marks}`,
  ]);
}

export const UNMARK = sh`rm -f ${PART_NAMES.map(markOf)}`;
