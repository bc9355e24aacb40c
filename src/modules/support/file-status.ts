import type { PlainRecord } from '../../values/plain.js';
import { REQUIRE_COREUTILS } from './systems.js';

const FILE_TYPES = {
  0o01: 'fifo',
  0o02: 'character',
  0o04: 'directory',
  0o06: 'block',
  0o10: 'file',
  0o12: 'link',
  0o14: 'socket',
} as const;

export type FileType = (typeof FILE_TYPES)[keyof typeof FILE_TYPES];

export interface FileStatus {
  readonly type: FileType;
  /** Permission bits only. */
  readonly mode: number;
  readonly size: number;
  readonly uid: number;
  readonly gid: number;
  /** Undefined when the ID has no name. */
  readonly owner: string | undefined;
  readonly group: string | undefined;
  readonly links: number;
  readonly inode: bigint;
  readonly device: bigint;
  readonly blocks: number;
  readonly blockSize: number;
  readonly deviceType: number;
  /** Seconds since the epoch, with a fraction. */
  readonly accessed: number;
  readonly modified: number;
  readonly statusChanged: number;
  /** `YYYY-MM-DD hh:mm:ss` in the host's time zone. */
  readonly accessedLocally: string;
  readonly modifiedLocally: string;
  /** `user:role:type:level`, on hosts with SELinux. */
  readonly label: string | undefined;
}

/** For `stat -c`, GNU's, uutils' or busybox's. The size comes first so that a shell can cut it out. */
const STATUS_FORMAT = '%s|%f|%u|%g|%U|%G|%h|%i|%d|%b|%o|%t|%T|%X|%x|%Y|%y|%Z|%z';

/** Shell text that is true once SELinux has a policy. Until then its folder may be there, but files have no labels. */
export const HAS_SELINUX = '[ -e /sys/fs/selinux/class/file ]';

/** Shell text that sets `$format`, with the label where there is one, or exits if `stat` takes no such format. */
export const SET_STATUS_FORMAT = `${REQUIRE_COREUTILS.text}
format='${STATUS_FORMAT}'; if ${HAS_SELINUX}; then format="$format|%C"; fi`;

export function parseStatus(line: string): FileStatus {
  const [size, rawMode = '', uid, gid, owner, group, links, inode = '', device = '', ...rest] = line.trim().split('|');
  const [blocks, blockSize, major = '', minor = '', ...times] = rest;
  const mode = parseInt(rawMode, 16);
  const time = (index: number): number => epochOf(Number(times[index]), times[index + 1] ?? '');
  return {
    type: FILE_TYPES[(mode >> 12) as keyof typeof FILE_TYPES],
    mode: mode & 0o7777,
    size: Number(size),
    uid: Number(uid),
    gid: Number(gid),
    owner: owner === 'UNKNOWN' ? undefined : owner,
    group: group === 'UNKNOWN' ? undefined : group,
    links: Number(links),
    inode: BigInt(inode),
    device: BigInt(device),
    blocks: Number(blocks),
    blockSize: Number(blockSize),
    deviceType: deviceNumber(parseInt(major, 16), parseInt(minor, 16)),
    accessed: time(0),
    modified: time(2),
    statusChanged: time(4),
    accessedLocally: times[1]!.slice(0, 19),
    modifiedLocally: times[3]!.slice(0, 19),
    label: times[6]?.includes(':') ? times[6] : undefined,
  };
}

/** uutils rounds the seconds since the epoch, by up to two upwards. The time that it writes out is exact. */
function epochOf(seconds: number, written: string): number {
  const [, second, fraction = 0] = /:\d\d:(\d\d)(\.\d+)?/.exec(written) ?? [];
  const excess = (((seconds - Number(second)) % 60) + 60) % 60;
  return seconds - (excess <= 2 ? excess : 0) + Number(fraction);
}

function deviceNumber(major: number, minor: number): number {
  return (minor >> 8) * 2 ** 20 + major * 2 ** 8 + (minor & 0xff);
}

export function formatMode(mode: number): string {
  return `0${mode.toString(8).padStart(3, '0')}`;
}

/** The word that `state` takes in a result. */
export function stateName(status: FileStatus | undefined): 'absent' | 'link' | 'directory' | 'hard' | 'file' {
  if (!status) return 'absent';
  if (status.type === 'link' || status.type === 'directory') return status.type;
  return status.links > 1 ? 'hard' : 'file';
}

/** The return values that Ansible adds to any result that names an existing `path` or `dest`. */
export function describeFile(status: FileStatus | undefined): PlainRecord {
  if (!status) return {};
  return {
    uid: status.uid,
    gid: status.gid,
    owner: status.owner ?? String(status.uid),
    group: status.group ?? String(status.gid),
    mode: formatMode(status.mode),
    state: stateName(status),
    secontext: status.label,
    size: status.size,
  };
}
