// A copy, on the host, of the files that something last served with. It outlives a killed run.
import { script, sh, type Command } from '../../transport/command.js';
import { searchFor, type Question } from '../../transport/question.js';
import { STATE_DIR } from '../spec/layout.js';

export function earlierFolder(key: string): string {
  return `${STATE_DIR}/earlier/${key}`;
}

/** The sums of all that it had read, of which only the settings are copied. */
export function earlierSumsFile(key: string): string {
  return `${earlierFolder(key)}/sums`;
}

/** The copy is whole or absent. The files keep their times, by which an adopted service counts as up to date. */
export function keepFiles(key: string, paths: readonly string[], alsoRead: readonly string[] = []): Command {
  const [folder, staged] = [earlierFolder(key), `${earlierFolder(key)}.new`];
  return sh`(set -e; rm -rf ${staged}; mkdir -p ${STATE_DIR}/earlier; mkdir -m 700 ${staged}
    for path in ${paths}; do
      [ ! -e "$path" ] || { mkdir -p ${staged}"\${path%/*}"; cp -pRL "$path" ${staged}"$path"; }
    done
    sha256sum ${[...new Set([...paths, ...alsoRead])]} > ${staged}/sums 2>/dev/null || true
    rm -rf ${folder}; mv ${staged} ${folder})`;
}

const DEFINE_IS_SAME = sh`is_same() { [ "$(cat "$1" 2>/dev/null | cksum)" = "$(cat "$2" 2>/dev/null | cksum)" ]; }`;

/** Prints those of the paths that differ from their copies, and nothing if there is no copy. */
export function changedSinceKept(key: string, paths: readonly string[]): Question {
  const folder = earlierFolder(key);
  const command = sh`${DEFINE_IS_SAME}
    [ ! -d ${folder} ] || for path in ${paths}; do is_same "$path" ${folder}"$path" || echo "$path"; done`;
  return searchFor(folder, command);
}

/** Each file is replaced in one step, and one that is as it was is not touched. What is replaced stays beside its copy. */
export function restoreFiles(key: string, paths: readonly string[]): Command {
  const folder = earlierFolder(key);
  return script([
    DEFINE_IS_SAME,
    sh`(set -e; PATH=$PATH:/usr/sbin:/sbin; [ -d ${folder} ]
      for path in ${paths}; do
        copy=${folder}$path staged=\${path%/*}/.\${path##*/}.tsprov
        if [ ! -e "$copy" ]; then rm -rf "$path"
        elif [ -d "$copy" ]; then rm -rf "$path"; cp -pR "$copy" "$path"
        elif ! is_same "$path" "$copy"; then
          [ ! -e "$path" ] || cp -p "$path" "$copy.replaced"
          cp -p "$copy" "$staged"; sync "$staged"; mv -f "$staged" "$path"
          if command -v restorecon >/dev/null; then restorecon "$path"; fi
        fi
      done)`,
  ]);
}
