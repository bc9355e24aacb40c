import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { quote, script, sh } from '../../transport/command.js';
import type { CommandResult, Host } from '../../transport/host.js';
import { dumpJson } from '../../values/json.js';
import { pyStr } from '../../values/text.js';
import type { Dict } from '../../values/value.js';
import { mustSucceed } from '../support/must-succeed.js';
import { DISCARD_SCRATCH, makeScratch, receiveFile } from '../support/scratch.js';
import type { Call } from './call.js';
import { interpreterOfScript } from './interpreter.js';

const JSON_PLACEHOLDER = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';

/** The program and the file of arguments, in whichever of Ansible's conventions the program follows. */
function payload(program: Buffer, args: Dict): { program: Buffer; args: Buffer } {
  const json = dumpJson(args);
  if (program.includes(0) || program.includes('WANT_JSON')) return { program, args: Buffer.from(json) };
  const pairs = Array.from(args, ([name, value]) => `${pyStr(name)}=${quote(pyStr(value))} `);
  const filled = program.toString('latin1').replace(JSON_PLACEHOLDER, () => json);
  return { program: Buffer.from(filled, 'latin1'), args: Buffer.from(pairs.join('')) };
}

/** Runs a script or a binary that needs nothing of Ansible. */
export async function runStandalone(host: Host, call: Call): Promise<CommandResult> {
  const { path } = call.program;
  const { program, args } = payload(readFileSync(path), call.args);
  const interpreter = interpreterOfScript(call, program);
  const file = sh`"$scratch"/${basename(path)}`;
  const send = script([
    makeScratch({ preferHome: true, program: interpreter ? undefined : basename(path) }),
    receiveFile(file, program),
    sh`chmod 700 ${file} && printf %s "$scratch"`,
  ]);
  const folder = mustSucceed(await host.run(send, { stdin: program })).stdout;
  const start = script([
    sh`scratch=${folder}; ${DISCARD_SCRATCH}`,
    receiveFile(sh`"$scratch"/.args`, args),
    interpreter?.choose,
    sh`${interpreter?.command ?? []} ${file} "$scratch"/.args </dev/null`,
  ]);
  const output = await host.run(start, { stdin: args });
  return interpreter?.check(output) ?? output;
}
