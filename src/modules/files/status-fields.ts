import { toDict, type PlainRecord } from '../../values/plain.js';
import type { Dict } from '../../values/value.js';
import { formatMode, type FileStatus } from '../support/file-status.js';

const MODE_FIELDS = Object.entries({
  wusr: 0o200,
  rusr: 0o400,
  xusr: 0o100,
  wgrp: 0o020,
  rgrp: 0o040,
  xgrp: 0o010,
  woth: 0o002,
  roth: 0o004,
  xoth: 0o001,
  isuid: 0o4000,
  isgid: 0o2000,
});

/** A file's status as `stat` and `find` return it. */
export function statusFields(path: string, status: FileStatus, more: PlainRecord): Dict {
  const { type, mode } = status;
  const fields = toDict({
    path,
    mode: formatMode(mode),
    isdir: type === 'directory',
    ischr: type === 'character',
    isblk: type === 'block',
    isreg: type === 'file',
    isfifo: type === 'fifo',
    islnk: type === 'link',
    issock: type === 'socket',
    uid: status.uid,
    gid: status.gid,
    size: status.size,
    inode: status.inode,
    dev: status.device,
    nlink: status.links,
    ...Object.fromEntries(MODE_FIELDS.map(([name, bit]) => [name, (mode & bit) !== 0])),
    pw_name: status.owner,
    gr_name: status.group,
    ...more,
  });
  // Times are floats even when they are whole.
  return fields.set('atime', status.accessed).set('mtime', status.modified).set('ctime', status.statusChanged);
}
