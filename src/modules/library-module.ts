import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { defineModule, ModuleFailure, type Module } from '../engine/module.js';
import { quote, script, sh } from '../transport/command.js';
import type { CommandResult, Host } from '../transport/host.js';
import { dumpJson, JsonSyntaxError, parseJson } from '../values/json.js';
import { toDict, type PlainRecord } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import type { Dict } from '../values/value.js';
import { mustSucceed } from './support/must-succeed.js';
import { receiveFile } from './support/scratch.js';

const JSON_PLACEHOLDER = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';

/** The program and the file of arguments, in whichever of Ansible's conventions the program follows. */
function payload(program: Buffer, args: Dict): { program: Buffer; args: Buffer } {
  const json = dumpJson(args);
  if (program.includes(0) || program.includes('WANT_JSON')) return { program, args: Buffer.from(json) };
  const pairs = Array.from(args, ([name, value]) => `${pyStr(name)}=${quote(pyStr(value))} `);
  const filled = program.toString('latin1').replace(JSON_PLACEHOLDER, () => json);
  return { program: Buffer.from(filled, 'latin1'), args: Buffer.from(pairs.join('')) };
}

function parseResult({ stdout, stderr, exitCode }: CommandResult): PlainRecord {
  try {
    const result = parseJson(/^\s*\{[^]*\}(?=\s*$)/m.exec(stdout)?.[0] ?? '') as Dict;
    return { changed: false, ...Object.fromEntries(Array.from(result, ([name, value]) => [pyStr(name), value])) };
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const output = { module_stdout: stdout, module_stderr: stderr, rc: exitCode };
    throw new ModuleFailure('MODULE FAILURE\nSee stdout/stderr for the exact error', output);
  }
}

async function runProgram(host: Host, path: string, given: Dict): Promise<PlainRecord> {
  const { program, args } = payload(readFileSync(path), given);
  const file = sh`"$folder"/${basename(path)}`;
  const send = script([
    sh`folder=$(mktemp -d "$HOME/.tsprov-XXXXXX" || mktemp -d) || exit`,
    receiveFile(file, program),
    sh`chmod 700 ${file} && printf %s "$folder"`,
  ]);
  const folder = mustSucceed(await host.run(send, { stdin: program })).stdout;
  const start = script([
    sh`folder=${folder}; trap 'rm -rf "$folder"' EXIT; trap 'exit 1' HUP INT TERM`,
    receiveFile(sh`"$folder"/.args`, args),
    sh`${file} "$folder"/.args </dev/null`,
  ]);
  return parseResult(await host.run(start, { stdin: args }));
}

/** A module of the user's own that needs nothing of Ansible on the host: a script or a binary that prints JSON. */
export function libraryModule(path: string): Module {
  return defineModule({
    name: basename(path),
    summary: 'Runs a program from a library folder.',
    rest: 'options',
    arguments: { options: { type: 'dict', required: true } },

    async inspect({ options }, { checkMode, diffMode, controller }) {
      // It could change the host whatever it is told.
      if (checkMode) return { result: { skipped: true, msg: 'Modules from a library do not run in check mode' } };
      const told = { _ansible_check_mode: false, _ansible_diff: diffMode, _ansible_verbosity: controller.verbosity };
      return { apply: (host) => runProgram(host, path, new Map([...options, ...toDict(told)])) };
    },
  });
}
