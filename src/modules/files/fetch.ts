import { randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { expandHome } from '../../core/local-paths.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import { digestsOf, type Digests } from '../support/controller-file.js';
import { mustSucceed } from '../support/must-succeed.js';
import { readBlocks } from '../support/read-blocks.js';
import { readPath, type PathState } from '../support/read-path.js';

const READ_AT_ONCE = 2 ** 16;

export const fetchModule = defineModule({
  name: 'ansible.builtin.fetch',
  summary: 'Copies a file from the host to the controller.',
  passesOverOptions: true,
  refusals: { src: 'src and dest are required', dest: 'src and dest are required' },
  arguments: {
    src: { type: 'path', required: true },
    dest: { type: 'str', required: true },
    flat: { type: 'bool', default: false },
    fail_on_missing: { type: 'bool', default: true },
    validate_checksum: { type: 'bool', default: true },
  },

  async inspect(args, context) {
    if (context.checkMode) return { result: { skipped: true, msg: 'check mode not (yet) supported for this module' } };
    const source = await readPath(context.host, args.src, { checksum: 'sha1', contentUpTo: READ_AT_ONCE });
    const { path: file, checksum } = source;
    if (!checksum) {
      const msg = `${whyUnreadable(source)}, not transferring, ignored`;
      if (args.fail_on_missing) throw new ModuleFailure(msg, { file });
      return { result: { msg, file } };
    }
    const dest = destination(args.dest, args.flat, file, context);
    const existing = statSync(dest, { throwIfNoEntry: false });
    if (existing?.isDirectory()) {
      throw new ModuleFailure(
        'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
      );
    }
    const before = existing && (await localDigests(dest));
    if (before?.sha1 === checksum) return { result: { file, dest, checksum, md5sum: before.md5 } };
    return {
      async apply(host) {
        const staged = join(dirname(dest), `.tsprov-${randomUUID()}`);
        await mkdir(dirname(dest), { recursive: true });
        try {
          const blocks = readBlocks(file, async (command) => mustSucceed(await host.read(command), `read ${file}`));
          await writeFile(staged, source.content ?? blocks, { flag: 'wx', mode: existing?.mode });
          const { sha1, md5 } = await localDigests(staged);
          const result = { dest, checksum: sha1, md5sum: md5, remote_checksum: checksum, remote_md5sum: null };
          if (args.validate_checksum && sha1 !== checksum)
            throw new ModuleFailure('checksum mismatch', { ...result, file });
          await rename(staged, dest);
          return result;
        } finally {
          await rm(staged, { force: true });
        }
      },
    };
  },
});

function whyUnreadable({ targetStatus, hidden }: PathState): string {
  if (targetStatus?.type === 'directory') return 'remote file is a directory, fetch cannot work on directories';
  return targetStatus || hidden
    ? 'the remote file is not readable (Permission denied)'
    : 'the remote file does not exist';
}

function destination(dest: string, flat: boolean, source: string, { templar }: ModuleContext): string {
  const variable = (name: string): string => pyStr(templar.variable(name) ?? '');
  const base = resolve(variable('playbook_dir'), expandHome(dest));
  if (flat) return dest.endsWith('/') ? join(base, basename(source)) : base;
  const folder = join(base, variable('inventory_hostname'));
  const path = join(folder, source);
  if (!path.startsWith(`${folder}/`)) throw new ModuleFailure(`src leads out of ${folder}: give its absolute path`);
  return path;
}

function localDigests(path: string): Promise<Digests> {
  return digestsOf({ size: statSync(path).size, open: () => createReadStream(path) });
}
