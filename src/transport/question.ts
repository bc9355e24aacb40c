// What is asked of a host, together with the outcomes that count as an answer. Any other is a failed read.
import { script, sh, type Command } from './command.js';

export interface ToolOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Question {
  /** Completes "could not read ...". */
  readonly subject: string;
  readonly command: Command;
  isAnswered(output: ToolOutput): boolean;
}

/** A shell has no errno, only the C library's text for it. uutils may add the number. */
const ABSENCE = /: (No such file or directory|Not a directory|No such process)( \(os error \d+\))?$/;
/** A reader that has seen enough, and the loader's remark on every program where /etc/ld.so.preload is stale. */
const NOISE = /: Broken pipe( \(os error \d+\))?$|^ERROR: ld\.so: .*: ignored\.$|^\s*$/;
const LOADER_FAILURE = /: error while loading shared libraries: /;
/** Those above are the shell's, for a program that it could not run or that a signal ended. uutils counts its errors. */
const HIGHEST_OWN_CODE = 125;
/** uutils' cat takes an I/O error for the end of the file. The count is above the limit on a command's output. */
const DEFINE_CAT = sh`cat() { head -q -c ${2 ** 30} "$@"; }`;

function isAbsence(line: string): boolean {
  return ABSENCE.test(line) && !LOADER_FAILURE.test(line);
}

/** What the programs said, other than that a file or a process is not there. */
export function complaintsIn(stderr: string): string[] {
  return stderr.split('\n').filter((line) => !NOISE.test(line) && !isAbsence(line));
}

function metOnlyAbsence({ exitCode, stderr }: ToolOutput): boolean {
  return exitCode <= HIGHEST_OWN_CODE && complaintsIn(stderr).length === 0 && stderr.split('\n').some(isAbsence);
}

/** As it is sent. */
export function scriptOf({ command }: Question): Command {
  return script([DEFINE_CAT, command]);
}

/** For a command whose exit code tells, so for no pipeline: only 0 is an answer. */
export function outputOf(subject: string, command: Command): Question {
  return { subject, command, isAnswered: ({ exitCode }) => exitCode === 0 };
}

/** For one program that reads files, of which any may be absent. */
export function fromFiles(subject: string, command: Command): Question {
  return { subject, command, isAnswered: (output) => output.exitCode === 0 || metOnlyAbsence(output) };
}

/**
 * For pipelines, lists and tests, whose exit code hides that of their parts. Finding nothing is an answer, and so is
 * an absent file; any other word on stderr is a failure. A program that is no plain file tool goes in `checked`.
 */
export function searchFor(subject: string, command: Command): Question {
  const isAnswered = (output: ToolOutput): boolean =>
    (output.exitCode <= 1 && complaintsIn(output.stderr).length === 0) || metOnlyAbsence(output);
  return { subject, command, isAnswered };
}

/** For a hint, such as a log: nothing may be concluded from an empty one. It fails only if the shell breaks down. */
export function hintFrom(subject: string, command: Command): Question {
  return { subject, command, isAnswered: () => true };
}

/** Within `searchFor`: drops a program's warnings, and complains of any exit code but 0 and those that mean "no". */
export function checked(program: Command, codesForNo: readonly number[] = []): Command {
  const answers = sh`${[0, ...codesForNo].map((code, index) => (index === 0 ? sh`${code}` : sh`| ${code}`))}`;
  return sh`{ words=$({ ${program}; } 2>&1 >&3 3>&-); code=$?
    case $code in ${answers}) ;; *) printf '%s (exit code %s)\\n' "$words" $code >&2 ;; esac; [ $code = 0 ]; } 3>&1`;
}

/** Within `searchFor`: changes folder, or ends the search. The shell's own complaint would not say why. */
export function enter(folder: string): Command {
  return sh`cd ${folder} 2>/dev/null || exec ls -d ${`${folder}/.`} >/dev/null`;
}

/** Those of the files that exist, one after another. */
export function textOf(...paths: readonly [string, ...string[]]): Question {
  return fromFiles(paths.join(', '), sh`cat ${paths}`);
}

/** One a line; none if the folder is absent. */
export function namesIn(folder: string): Question {
  return fromFiles(folder, sh`ls ${folder}`);
}

/** Those of the paths that exist, one a line. `test -e` would also deny one that it cannot look at. */
export function existing(paths: readonly string[], subject: string = paths.join(', ')): Question {
  return paths.length === 0 ? NOTHING : fromFiles(subject, sh`ls -dL ${paths}`);
}

export function linesMatching(pattern: string, path: string): Question {
  return searchFor(path, sh`grep -aE -e ${pattern} ${path}`);
}

/** In seconds, by the host's clock. */
export const NOW = outputOf('the time', sh`date +%s.%N`);

export const NOTHING = outputOf('nothing', sh`:`);
