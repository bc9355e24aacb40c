import { sh, type Command } from '../../../transport/command.js';

export interface FilesystemType {
  /** The program and its flags, which make it ask nothing. */
  readonly make: readonly string[];
  /** blkid's name, if it is another. */
  readonly signature?: string;
  /** Each of these finds the device in `$device`. */
  readonly growth?: {
    /** Prints the bytes that it spans. */
    readonly size: Command;
    readonly grow: Command;
  };
  readonly identity?: {
    atCreation(uuid: string): string[];
    change(uuid: string): Command;
  };
}

const FIND_MOUNT = sh`point=$(findmnt -n -f -o TARGET -S "$device")`;
const whileMounted = (command: Command): Command =>
  sh`${FIND_MOUNT} || { echo "$device grows only while it is mounted" >&2; exit 1; }; ${command}`;

const extended = (name: string): FilesystemType => ({
  make: [`mkfs.${name}`, '-F'],
  growth: {
    size: sh`tune2fs -l "$device" | awk -F: '/^Block count/ { count = $2 } /^Block size/ { printf "%.0f", count * $2 }'`,
    grow: sh`resize2fs "$device"`,
  },
  identity: { atCreation: (uuid) => ['-U', uuid], change: (uuid) => sh`tune2fs -U ${uuid} "$device" </dev/null` },
});

export const FILESYSTEM_TYPES: Readonly<Record<string, FilesystemType>> = {
  ...Object.fromEntries(['ext2', 'ext3', 'ext4', 'ext4dev'].map((name) => [name, extended(name)])),
  xfs: {
    make: ['mkfs.xfs', '-f'],
    growth: {
      size: sh`${FIND_MOUNT}; xfs_info "\${point:-$device}" | awk -F'[=, ]+' '$1 == "data" { printf "%.0f", $3 * $5 }'`,
      grow: whileMounted(sh`xfs_growfs "$point"`),
    },
    identity: { atCreation: (uuid) => ['-m', `uuid=${uuid}`], change: (uuid) => sh`xfs_admin -U ${uuid} "$device"` },
  },
  btrfs: {
    make: ['mkfs.btrfs', '-f'],
    growth: {
      size: sh`btrfs inspect-internal dump-super "$device" | awk '$1 == "dev_item.total_bytes" { print $2 }'`,
      grow: whileMounted(
        sh`id=$(btrfs inspect-internal dump-super "$device" | awk '$1 == "dev_item.devid" { print $2 }')
btrfs filesystem resize "$id:max" "$point" && btrfs filesystem sync "$point"`,
      ),
    },
  },
  lvm: {
    make: ['pvcreate', '-f'],
    signature: 'LVM2_member',
    growth: { size: sh`pvs --noheadings --nosuffix --units b -o pv_size "$device"`, grow: sh`pvresize "$device"` },
  },
  swap: {
    make: ['mkswap', '-f'],
    identity: { atCreation: (uuid) => ['-U', uuid], change: (uuid) => sh`swaplabel -U ${uuid} "$device"` },
  },
  vfat: { make: ['mkfs.vfat'] },
  f2fs: { make: ['mkfs.f2fs', '-f'] },
};
