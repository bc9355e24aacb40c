import { basename } from 'node:path';
import { ModuleFailure } from '../../engine/module.js';
import { valueAt } from '../../playbook/collections.js';
import { asList } from '../../playbook/fields.js';
import { sh, type Command } from '../../transport/command.js';
import type { CommandResult } from '../../transport/host.js';
import { splitShellWords } from '../../values/shell-words.js';
import { pyStr } from '../../values/text.js';
import type { Call } from './call.js';

const NOT_FOUND = 'tsprov: no interpreter';

/** Red Hat 8 has only its platform-python. */
const LAST_RESORTS = ['/usr/bin/python3', 'python3', '/usr/libexec/platform-python'];

export interface Interpreter {
  /** Exits if the host has none of the candidates. */
  readonly choose: Command;
  /** The command that `choose` has settled on. */
  readonly command: Command;
  /** Fails the task if `choose` has exited. */
  check(output: CommandResult): CommandResult;
}

function firstOf(call: Call, language: string, candidates: readonly string[], args: readonly string[]): Interpreter {
  // Version managers put shims on PATH that do not start.
  const isUsable = candidates.length > 1 ? sh`"$interpreter" -V </dev/null >/dev/null 2>&1` : sh`[ -x "$interpreter" ]`;
  return {
    choose: sh`for interpreter in ${candidates}; do
  interpreter=$(command -v "$interpreter") && ${isUsable} && break; interpreter=
done
[ -n "$interpreter" ] || { echo ${NOT_FOUND} >&2; exit 127; }`,
    command: sh`"$interpreter" ${args}`,
    check(output) {
      if (output.stderr.trim() !== NOT_FOUND) return output;
      throw new ModuleFailure(
        `The module ${call.program.name} needs ${language} on ${call.hostName}, which has no ${candidates.join(', ')}. ` +
          `Install ${language} there, or set ansible_${language}_interpreter to its path.`,
        { rc: output.exitCode },
      );
    },
  };
}

function named(call: Call, language: string, line: string, moreArgs: readonly string[]): Interpreter {
  const [program = '', ...args] = splitShellWords(line);
  return firstOf(call, language, [program], [...args, ...moreArgs]);
}

/** The host's Python: the one that is set, or else the first that it has of those which ansible-core supports. */
export function pythonFor(call: Call, args: readonly string[] = []): Interpreter {
  const { variable, isImplicitLocalhost, interpreterPython } = call.settings;
  const { core, library } = call.program;
  const ofController = isImplicitLocalhost ? core?.python : undefined;
  const wanted = pyStr(variable('ansible_python_interpreter') || (ofController ?? interpreterPython));
  if (!/^auto(_legacy)?(_silent)?$/.test(wanted)) return named(call, 'python', wanted, args);
  const supported =
    core && valueAt(library.collections.coreConfig('base.yml'), 'INTERPRETER_PYTHON_FALLBACK', 'default');
  const given = variable('ansible_interpreter_python_fallback');
  const candidates = given ? asList(given) : [...asList(supported), ...LAST_RESORTS];
  return firstOf(call, 'python', [...new Set(candidates.map(pyStr))], args);
}

/** What takes the place of the interpreter in a script's `#!` line, if anything does. */
export function interpreterOfScript(call: Call, script: Buffer): Interpreter | undefined {
  const [, path, rest = ''] = /^#![ \t]*(\S+)(.*)/.exec(script.toString('utf8', 0, 512)) ?? [];
  if (path === undefined) return undefined;
  const language = basename(path);
  const args = rest.match(/\S+/g) ?? [];
  if (language === 'python') return pythonFor(call, args);
  const wanted = call.settings.variable(`ansible_${language}_interpreter`);
  return wanted ? named(call, language, pyStr(wanted), args) : undefined;
}
