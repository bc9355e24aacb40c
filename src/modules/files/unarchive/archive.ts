import type { Arguments, ArgumentSpecs } from '../../../engine/argument-spec.js';
import { script, sh, type Command } from '../../../transport/command.js';
import type { CommandOptions } from '../../../transport/host.js';
import { fileAttributeArguments } from '../../support/file-attributes.js';
import { decodeBytes } from '../../../values/codecs.js';
import { receiveFile, scratchFolder, stdinOf } from '../../support/scratch.js';
import type { StreamedContent } from '../../support/write-file.js';

export const unarchiveArguments = {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  remote_src: { type: 'bool' },
  copy: { type: 'bool' },
  creates: { type: 'path' },
  list_files: { type: 'bool', default: false },
  keep_newer: { type: 'bool', default: false },
  exclude: { type: 'str[]', default: [] },
  include: { type: 'str[]', default: [] },
  extra_opts: { type: 'str[]', default: [] },
  validate_certs: { type: 'bool', default: true },
  decrypt: { type: 'bool', default: true },
  io_buffer_size: { type: 'int', default: 65_536 },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

export type UnarchiveRequest = Arguments<typeof unarchiveArguments>;

/** A path on the host, or content that travels with each command. */
export type Archive = string | Buffer | StreamedContent;

export interface Survey {
  readonly handler: string;
  /** From `dest`; a folder ends with a slash. */
  readonly names: readonly string[];
  readonly differs: boolean;
}

const RECOGNIZE = sh`handler=TarArchive compression=
case $(od -An -tx1 -N4 "$archive" | tr -d ' ') in
504b0*) handler=ZipArchive;;
1f8b*) handler=TgzArchive compression=-z;;
425a68*) handler=TarBzipArchive compression=-j;;
fd377a58) handler=TarXzArchive compression=-J;;
28b52ffd) handler=TarZstdArchive compression=--use-compress-program=zstd;;
esac`;

/** Runs `body` with `$archive`, `$handler` and `$scratch` set. */
export function withArchive(archive: Archive, body: Command): [Command, CommandOptions] {
  const isPath = typeof archive === 'string';
  const locate = isPath
    ? sh`archive=${archive}`
    : sh`archive=$scratch/archive; ${receiveFile(sh`"$archive"`, archive)}`;
  const absolute = sh`case $archive in /*) ;; *) archive=$PWD/$archive;; esac`;
  return [
    script([scratchFolder({ preferHome: true }), locate, absolute, RECOGNIZE, body]),
    isPath ? {} : { stdin: stdinOf(archive) },
  ];
}

function tar(action: readonly string[], folder: Command, request: UnarchiveRequest): Command {
  const excludes = request.exclude.map((pattern) => `--exclude=${pattern}`);
  return sh`tar ${action} -C ${folder} $compression ${request.extra_opts} ${excludes} -f "$archive" ${request.include}`;
}

export function unpackCommand(folder: Command, request: UnarchiveRequest): Command {
  const { exclude, include, extra_opts, keep_newer } = request;
  return sh`if [ $handler = ZipArchive ]; then
unzip -q -o ${keep_newer ? ['-u'] : []} ${extra_opts} "$archive" ${include} ${exclude.length > 0 ? ['-x', ...exclude] : []} -d ${folder}
else ${tar(['-x', ...(keep_newer ? ['--keep-newer-files'] : [])], folder, request)}; fi`;
}

/** GNU tar compares by itself. For unzip and busybox, the archive is unpacked aside and compared from there. */
export function surveyCommand(dest: string, request: UnarchiveRequest): Command {
  const listing = ['--list', '--show-transformed-names', '--quoting-style=escape'];
  return sh`echo "$handler"; cd ${dest} && export dest="$PWD" || exit
if [ $handler != ZipArchive ] && tar --version 2>/dev/null | grep -q GNU; then
  export LC_ALL=C; printf 'tar %s\\0' "$(id -u)"
  ${tar(listing, sh`.`, request)} || exit; printf '\\0'
  ${tar(['--diff'], sh`.`, request)} 2>&1; exit 0
fi
printf 'aside\\0'; mkdir "$scratch/tree" && cd "$scratch/tree" || exit
{ ${unpackCommand(sh`.`, request)}\n} >&2 || exit
find . -mindepth 1 -exec sh -c ${compareAside(request).text} sh {} +`;
}

/** Prints each name after `=` if `$dest` has the same, else after `!`. */
function compareAside({ mode = null, keep_newer }: UnarchiveRequest): Command {
  const sameMode = mode === null ? sh`[ "$(stat -c %a "$name")" = "$(stat -c %a "$dest/$name")" ]` : sh`true`;
  const newer = keep_newer ? sh`[ "$dest/$name" -nt "$name" ]` : sh`false`;
  return sh`for name; do
if [ -L "$name" ]; then [ "$(readlink "$name")" = "$(readlink "$dest/$name")" ]
elif [ -d "$name" ]; then name=$name/; [ -d "$dest/$name" ]
else ${newer} || { cmp -s "$name" "$dest/$name" && ${sameMode}; }
fi && printf = || printf !; printf '%s\\0' "\${name#./}"; done`;
}

export function parseSurvey(output: string, request: UnarchiveRequest): Survey {
  const [heading = '', ...fields] = output.split('\0');
  const [handler = '', method] = heading.split('\n');
  if (method === 'aside') {
    const names = fields.slice(0, -1);
    return { handler, names: names.map((name) => name.slice(1)), differs: names.some((name) => name.startsWith('!')) };
  }
  const [listing = '', differences = ''] = fields;
  const isRoot = method === 'tar 0';
  const relevant = [
    'No such file or directory|(?:Mod time|Size|Symlink|File type) differs|Contents differ',
    ...(isRoot && !request.owner ? ['Uid differs'] : []),
    ...(isRoot && !request.group ? ['Gid differs'] : []),
    ...(request.mode ? [] : ['Mode differs']),
  ];
  // With `--strip-components`, tar complains of the folder whose name it has emptied.
  const lines = differences.split('\n').filter((line) => !/^(?:tar: )?:/.test(line));
  const pattern = new RegExp(`: (?:${relevant.join('|')})$`);
  const names = listing.split('\n').slice(0, -1).map(unescapeName);
  return { handler, names, differs: lines.some((line) => pattern.test(line)) };
}

function unescapeName(name: string): string {
  const bytes = name.replace(/\\([0-7]{3}|.)/g, (_, code: string) => {
    const control = 'abtnvfr'.indexOf(code);
    return code.length === 3
      ? String.fromCharCode(parseInt(code, 8))
      : control < 0
        ? code
        : String.fromCharCode(7 + control);
  });
  return decodeBytes(Buffer.from(bytes, 'latin1')).replace(/^\/+/, '');
}
