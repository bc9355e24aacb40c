import { defineModule, type Diff, type Module, type ProgramSettings } from '../../engine/module.js';
import type { ModuleProgram } from '../../playbook/tree.js';
import type { CommandResult } from '../../transport/host.js';
import { toDict, type PlainRecord } from '../../values/plain.js';
import { runPython } from './python.js';
import { readReply } from './reply.js';
import { runStandalone } from './standalone.js';

/** A module that is not tsprov's own: a program that runs on the host and prints JSON. */
export function programModule(program: ModuleProgram, settings: ProgramSettings): Module {
  const { core, name } = program;
  return defineModule({
    name,
    summary: 'Runs a program from a library folder or a collection.',
    rest: 'options',
    arguments: { options: { type: 'dict', required: true } },

    async inspect({ options }, { checkMode, diffMode, controller, host: reader, hostName, emit, isJob }) {
      const told = toDict({
        _ansible_check_mode: checkMode,
        _ansible_diff: diffMode,
        _ansible_no_log: settings.noLog,
        _ansible_verbosity: controller.verbosity,
        _ansible_module_name: name,
        _ansible_version: core?.version,
      });
      const call = { program, settings, hostName, args: new Map([...options, ...told]) };
      const diffs: Diff[] = [];
      const resultOf = (output: CommandResult): PlainRecord => {
        const reply = readReply(output);
        diffs.push(...reply.diffs);
        if (!output.stdout.trimEnd().endsWith('}'))
          emit({
            type: 'warning',
            message: `There is trailing junk after module output: ${name} printed more than its JSON`,
          });
        for (const message of reply.warnings) emit({ type: 'warning', message });
        return isJob && output.stderr ? { stderr: output.stderr, ...reply.result } : reply.result;
      };
      if (!checkMode) {
        return {
          diffs,
          apply: async (host) =>
            resultOf(await (core ? runPython(host.run.bind(host), call, core) : runStandalone(host, call))),
        };
      }
      // Ansible's support code stops a module that has no check mode. Nothing stops any other program.
      if (!core) return { result: { skipped: true, msg: 'Scripts and binary modules do not run in check mode' } };
      return { diffs, result: resultOf(await runPython(reader.read.bind(reader), call, core)) };
    },
  });
}
