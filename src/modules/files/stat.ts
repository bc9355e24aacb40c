import { defineModule, ModuleFailure } from '../../engine/module.js';
import { script, sh } from '../../transport/command.js';
import type { PlainRecord } from '../../values/plain.js';
import { CHECKSUM_ALGORITHMS, readPath, SMALL_FILE } from '../support/read-path.js';
import { statusFields } from './status-fields.js';

const PRINT_MIME = sh`command -v file >/dev/null && file -b --mime-type --mime-encoding "$file" 2>/dev/null`;
const PRINT_FLAGS = sh`command -v lsattr >/dev/null && lsattr -vd "$file" 2>/dev/null`;
/** The shell's tests do not tell a missing file from one that is out of reach, as on a dead mount. */
const PRINT_OBSTACLE = sh`[ -e "$file" ] || LC_ALL=C stat -L "$file" 2>&1 >/dev/null`;

const FLAG_NAMES: Readonly<Record<string, string>> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  h: 'blocksize',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
  X: 'compressedraw',
  Z: 'compresseddirty',
};

export const statModule = defineModule({
  name: 'ansible.builtin.stat',
  summary: 'Returns the status of a path.',
  arguments: {
    path: { type: 'path', required: true, aliases: ['dest', 'name'] },
    follow: { type: 'bool', default: false },
    get_checksum: { type: 'bool', default: true },
    get_mime: { type: 'bool', default: true, aliases: ['mime', 'mime_type', 'mime-type'] },
    get_attributes: { type: 'bool', default: true, aliases: ['attr', 'attributes'] },
    get_selinux_context: { type: 'bool', default: false },
    checksum_algorithm: {
      type: 'str',
      default: 'sha1',
      choices: CHECKSUM_ALGORITHMS,
      aliases: ['checksum', 'checksum_algo'],
    },
  },

  async inspect(args, { host }) {
    const state = await readPath(host, args.path, {
      ...(args.get_checksum && { contentUpTo: SMALL_FILE, checksum: args.checksum_algorithm }),
      alsoRun: script([
        args.get_mime ? sh`[ -n "$own" ] && ${PRINT_MIME}` : undefined,
        sh`printf '|'`,
        args.get_attributes ? sh`[ -n "$own" ] && ${PRINT_FLAGS}` : undefined,
        sh`printf '|'; ${PRINT_OBSTACLE}`,
      ]),
    });
    const [mime = '', flags = '', ...complaint] = state.alsoOutput.split('|');
    const status = args.follow ? state.targetStatus : state.status;
    if (!status) {
      const cause = /: ([^:]*?)(?: \(os error \d+\))?\n?$/.exec(complaint.join('|'))?.[1];
      if (cause && cause !== 'No such file or directory') throw new ModuleFailure(cause);
      return { result: { stat: { exists: false } } };
    }

    const stat = statusFields(state.path, status, {
      exists: true,
      blocks: status.blocks,
      block_size: status.blockSize,
      device_type: status.deviceType,
      readable: state.readable,
      writeable: state.writable,
      executable: state.executable,
      ...(status.type === 'link' && { lnk_source: state.link?.realPath, lnk_target: state.link?.text }),
      checksum: status.type === 'file' ? state.checksum : undefined,
      ...(args.get_mime && mimeFields(mime)),
      ...(args.get_attributes && flagFields(flags)),
      ...(args.get_selinux_context && { selinux_context: labelParts(status.label) }),
    });
    return { result: { stat } };
  },
});

function labelParts(label = ''): (string | null)[] {
  const [, ...parts] = /^([^:]+):([^:]+):([^:]+)(?::(.+))?$/.exec(label) ?? [];
  return parts.length > 0 ? parts.map((part) => part ?? null) : [null, null, null];
}

function mimeFields(output: string): PlainRecord {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(\S+); charset=(\S+)/.exec(output) ?? [];
  return { mimetype, charset };
}

function flagFields(output: string): PlainRecord {
  const [, version = null, flags = ''] = /^\s*(\d+)\s+(\S+)/.exec(output) ?? [];
  const letters = flags.replaceAll('-', '');
  return { version, attributes: letters.split('').flatMap((letter) => FLAG_NAMES[letter] ?? []), attr_flags: letters };
}
