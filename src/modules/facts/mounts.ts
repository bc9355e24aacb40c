import { sh, type Command } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import type { PlainRecord } from '../../values/plain.js';
import { words } from '../support/system-tools.js';

export interface MountEntry {
  readonly line: string;
  readonly fields: { mount: string; device: string; fstype: string; options: string; dump: number; passno: number };
}

/** The entries of fstab, mtab or /proc/mounts. */
export function parseMountTable(text: string): MountEntry[] {
  return nonEmptyLines(text).flatMap((line) => {
    const [device, mount, fstype, options, dump = '0', passno = '0'] = words(line).map(unescapeOctal);
    if (!device || !mount || !fstype || !options || device.startsWith('#')) return [];
    return [{ line, fields: { mount, device, fstype, options, dump: Number(dump), passno: Number(passno) } }];
  });
}

export function unescapeOctal(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 8)));
}

export const LIST_UUIDS = sh`lsblk -lnpo NAME,UUID`;

export function parseUuids(output: string): Map<string, string> {
  return new Map(Array.from(output.matchAll(/^(\S+) +(\S+)/gm), ([, device, uuid]) => [device!, uuid!]));
}

export function usageCommand(mountPoints: Command): Command {
  return sh`limited stat -f -c '%S %s %b %a %c %d %n' -- ${mountPoints}`;
}

/** Sizes and inode counts by mount point. */
export function parseUsage(output: string): Map<string, PlainRecord> {
  const rows = Array.from(output.matchAll(/^((?:\d+ ){6})(.*)/gm), ([, numbers, mount]): [string, PlainRecord] => {
    const [unit = 0n, blockSize, blocks = 0n, freeBlocks = 0n, inodes = 0n, freeInodes = 0n] = words(numbers!).map(
      BigInt,
    );
    const usage = {
      size_total: unit * blocks,
      size_available: unit * freeBlocks,
      block_size: blockSize,
      block_total: blocks,
      block_available: freeBlocks,
      block_used: blocks - freeBlocks,
      inode_total: inodes,
      inode_available: freeInodes,
      inode_used: inodes - freeInodes,
    };
    return [mount!, usage];
  });
  return new Map(rows);
}
