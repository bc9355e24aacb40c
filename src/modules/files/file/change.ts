import type { Inspection } from '../../../engine/module.js';
import type { Command } from '../../../transport/command.js';
import type { PlainRecord } from '../../../values/plain.js';
import {
  attributeChanges,
  attributeDiff,
  attributeSides,
  changePath,
  tookEffect,
} from '../../support/file-attributes.js';
import { describeFile } from '../../support/file-status.js';
import type { FileEntry } from '../../support/read-path.js';
import type { FileRequest } from './request.js';
import { timeChanges } from './times.js';

export interface FileChange {
  /** The entry that the result describes. */
  readonly subject: FileEntry;
  readonly result: PlainRecord;
  /** What makes or replaces the entry, and how the diff shows that. */
  readonly creation?: {
    readonly command: Command;
    readonly field: string;
    readonly before: string;
    readonly after: string;
  };
  /** The entry whose attributes and times are brought in line. */
  readonly adjusted?: FileEntry | undefined;
  readonly finally?: Command | undefined;
}

/** All that the `file` module does to one path, as one round trip. */
export function planChange(change: FileChange, request: FileRequest): Inspection {
  const { subject, creation, adjusted } = change;
  const result = { ...change.result, ...describeFile(subject.status) };
  const changes = adjusted ? attributeChanges(adjusted, request) : [];
  const times = adjusted ? timeChanges(adjusted, request) : [];
  const others = [...times.map(({ command }) => command), ...(change.finally ? [change.finally] : [])];
  const shown = [
    ...(creation ? [{ ...creation, name: creation.field }] : []),
    ...changes,
    ...times.flatMap((time) => time.shown ?? []),
  ];
  const registeredDiff = attributeSides(subject.path, shown);
  if (!creation && changes.length + others.length === 0) return { result, registeredDiff };
  return {
    result,
    registeredDiff,
    diffs: attributeDiff(subject.path, shown),
    async apply(host) {
      const commands = [creation?.command, ...changes.map(({ command }) => command), ...others];
      const status = await changePath(host, subject.path, commands);
      const onlyAttributes = !creation && others.length === 0 && adjusted === subject;
      return { ...describeFile(status), changed: !onlyAttributes || tookEffect(changes, subject.status!, status) };
    },
  };
}
