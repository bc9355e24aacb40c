// The commands that pack files. Each gives the same bytes for the same files, which is how a change is told.
import { ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { operand } from '../../support/host-path.js';
import { scratchFolder } from '../../support/scratch.js';

export const FORMATS = ['bz2', 'gz', 'tar', 'xz', 'zip'] as const;
export type Format = (typeof FORMATS)[number];

const COMPRESSORS = { bz2: 'bzip2', gz: 'gzip', xz: 'xz' } as const;

export interface Packing {
  /** Prints the archive. */
  readonly print: Command;
  /** Succeeds if the file holds what would be packed. */
  isIn(file: Command): Command;
  readonly programs: readonly string[];
}

const sameOutput = (left: Command, right: Command): Command =>
  sh`[ "$({ ${left} || echo failed; } | sha256sum)" = "$(${right} | sha256sum)" ]`;

export function compression(format: keyof typeof COMPRESSORS, path: string): Packing {
  const program = COMPRESSORS[format];
  return {
    print: sh`${program} -c <${operand(path)}`,
    isIn: (file) => sameOutput(sh`cat ${operand(path)}`, sh`${program} -dc <${file}`),
    programs: [program],
  };
}

/** With `isStrict`, a file that changes while it is read is a failure. */
export function archiving(format: Format, root: string, names: readonly string[], isStrict: boolean): Packing {
  const folder = operand(root);
  if (format === 'zip') {
    const odd = names.find((name) => /[\r\n]/.test(name) || name === '-');
    if (odd) throw new ModuleFailure(`zip cannot pack the name ${JSON.stringify(odd)}: use another format`);
    // zip passes over a file that it cannot read unless names must match (-MM).
    const print = sh`(cd ${folder} && printf '%s\\n' ${names} | zip -q -X -nw -MM - -@)`;
    return {
      print,
      isIn: (file) =>
        sh`${scratchFolder({ preferHome: true })}\n${print} >"$scratch/zip" && ${sameOutput(sh`cat "$scratch/zip"`, sh`cat ${file}`)}`,
      programs: ['zip'],
    };
  }
  const program = format === 'tar' ? undefined : COMPRESSORS[format];
  const list = names.length > 0 ? sh`printf '%s\\0' ${names}` : sh`:`;
  const tar = (options: readonly string[]): Command =>
    sh`${list} | tar -C ${folder} --format=gnu --no-recursion --null --no-unquote ${options} -cf - -T -`;
  const packed = tar(program ? [`--use-compress-program=${program}`] : []);
  return {
    print: sh`case $(tar --version 2>&1) in *GNU*) ;; *) echo 'archive needs GNU tar' >&2; exit 1;; esac
${packed} || [ $? -le ${isStrict ? 0 : 1} ]`,
    isIn: (file) => sameOutput(tar([]), program ? sh`${program} -dc <${file}` : sh`cat ${file}`),
    programs: program ? ['tar', program] : ['tar'],
  };
}
