import { defineModule, ModuleFailure, type Inspection } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { byRunning, combine } from '../support/combine.js';
import { convergeAttributes } from '../support/converge-file.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { describeFile } from '../support/file-status.js';
import { operand } from '../support/host-path.js';
import { entryOf, readPaths } from '../support/read-path.js';
import { probe } from '../support/system-tools.js';
import { writeFile } from '../support/write-file.js';
import { archiving, compression, FORMATS } from './archive/formats.js';
import { commonRoot, exclusion, expandPaths, isPattern, membersOf, type Member } from './archive/members.js';

/** Only what was packed goes, so a folder stays if anything else is in it. */
function removal(members: readonly Member[], emptied: readonly string[]): Inspection {
  const paths = (areFolders: boolean): string[] =>
    members.filter(({ isFolder }) => isFolder === areFolders).map(({ path }) => path);
  const [files, folders] = [paths(false), [...paths(true).reverse(), ...emptied]];
  return byRunning(
    files.length > 0 ? sh`printf '%s\\0' ${files.map(operand)} | xargs -0 rm -f` : undefined,
    folders.length > 0 ? sh`for each in ${folders.map(operand)}; do rmdir "$each" 2>/dev/null; done; true` : undefined,
  );
}

export const archiveModule = defineModule({
  name: 'community.general.archive',
  summary: 'Packs files and folders of the host into an archive there, or compresses one file.',
  arguments: {
    path: { type: 'str[]', required: true },
    dest: { type: 'path' },
    format: { type: 'str', default: 'gz', choices: FORMATS },
    exclude_path: { type: 'str[]', default: [] },
    exclusion_patterns: { type: 'str[]' },
    force_archive: { type: 'bool', default: false },
    remove: { type: 'bool', default: false },
    ...fileAttributeArguments,
  },
  async inspect(args, { host }) {
    const { format, remove } = args;
    const [expanded = [], excluded = [], [expandedDest] = []] = await expandPaths(
      host,
      [args.path, args.exclude_path],
      args.dest,
    );
    const paths = [...new Set(expanded)].filter((path) => !excluded.includes(path)).sort();
    if (paths.length === 0) throw new ModuleFailure('Error, no source paths were found');
    const options = { literal: true, flags: Boolean(args.attributes) };
    const [destination, ...sources] = await readPaths(
      host,
      [expandedDest ?? `${paths[0]}.${format}`, ...paths],
      options,
    );
    const hidden = sources.find((source) => source.hidden);
    if (hidden) throw new ModuleFailure(`${hidden.path} is in a folder that this user cannot enter`);
    const present = sources.filter(({ status }) => status);
    const folders = present.filter(({ targetStatus }) => targetStatus?.type === 'directory');
    const isArchive = args.force_archive || args.path.some(isPattern) || paths.length > 1 || folders.length > 0;
    if (isArchive && !args.dest)
      throw new ModuleFailure('Error, must specify "dest" when archiving multiple files or trees');

    const entry = entryOf(destination!, true);
    const dest = destination!.path;
    if (entry.status && entry.status.type !== 'file') throw new ModuleFailure(`dest is not a regular file: ${dest}`);
    const root = commonRoot(paths);
    const missing = sources.filter(({ status }) => !status).map(({ path }) => path);
    const report = {
      dest,
      arcroot: root,
      missing,
      expanded_paths: expanded,
      expanded_exclude_paths: excluded,
      ...describeFile(entry.status),
    };
    const attributes = entry.status ? convergeAttributes(entry, args, ({ status }) => describeFile(status)) : {};
    if (present.length === 0) {
      const kind = /\.(tar(\.\w+)?|tgz|tbz2|zip)$/i.test(dest) ? 'archive' : 'compress';
      return combine({ ...report, archived: [], dest_state: entry.status ? kind : 'absent' }, [attributes]);
    }

    const members = await membersOf(host, present, exclusion(dest, root, args.exclusion_patterns ?? []));
    const isCompression = !isArchive && format !== 'tar' && format !== 'zip';
    if (!isArchive && members.length === 0) throw new ModuleFailure(`${paths[0]} is excluded, or is dest itself`);
    const packing = isCompression
      ? compression(format, paths[0]!)
      : archiving(
          format,
          root,
          members.map(({ path }) => path.slice(root.length)),
          remove,
        );
    const answers = await probe(host, {
      lacking: sh`for each in ${packing.programs}; do command -v "$each" >/dev/null || printf %s "$each "; done`,
      isCurrent: entry.status ? packing.isIn(sh`${operand(entry.path)}`) : sh`false`,
      // Another name for dest, through a link or `..`, would be packed into it and then removed.
      holdsDest:
        remove && entry.status
          ? sh`for each in ${members.map(({ path }) => operand(path))}; do [ ! "$each" -ef ${operand(entry.path)} ] || echo "$each"; done`
          : undefined,
    });
    if (answers.lacking.stdout) throw new ModuleFailure(`format ${format} needs ${answers.lacking.stdout}on the host`);
    if (answers.holdsDest.stdout)
      throw new ModuleFailure(`remove would delete the archive, which is also ${answers.holdsDest.stdout}`);

    const write: Inspection = {
      apply: async (writable) => describeFile((await writeFile(writable, entry, packing.print, args)).status),
    };
    const kind = missing.length > 0 ? 'incomplete' : isCompression ? 'compress' : 'archive';
    const archived = members.filter(({ isFolder }) => !isFolder || format !== 'zip').map(({ path }) => path);
    return combine({ ...report, archived, dest_state: kind }, [
      answers.isCurrent.exitCode === 0 ? attributes : write,
      remove
        ? removal(
            members,
            folders.map(({ path }) => path),
          )
        : undefined,
    ]);
  },
});
