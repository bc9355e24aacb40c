import type { AnsibleCore } from '../../core/ansible-core.js';
import { script, sh } from '../../transport/command.js';
import type { CommandResult, Host } from '../../transport/host.js';
import { dumpJson } from '../../values/json.js';
import { toDict } from '../../values/plain.js';
import { scratchFolder } from '../support/scratch.js';
import { bundleOf } from './bundle.js';
import type { Call } from './call.js';
import { pythonFor } from './interpreter.js';

/**
 * Unpacks the bundle at the head of its input, and runs the module, which reads its arguments from the rest as it does
 * when started by hand. The working folder leaves the import path first: its files must not stand in for Python's own.
 * A module that restarts itself under another Python looks for the two globals.
 */
const LAUNCHER = `import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os, runpy, zlib
folder, name, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
packed = b""
while len(packed) < size:
    packed += os.read(0, size - len(packed)) or sys.exit("the module arrived incomplete")
for path, text in json.loads(zlib.decompress(packed).decode("utf-8")).items():
    path = os.path.join(folder, path)
    if not os.path.isdir(os.path.dirname(path)):
        os.makedirs(os.path.dirname(path))
    with open(path, "wb") as file:
        file.write(text.encode("latin-1"))
del sys.argv[1:]
sys.dont_write_bytecode = True
sys.path.insert(0, folder)
runpy.run_module(name, {"_module_fqn": name, "_modlib_path": folder}, "__main__", True)
`;

/** Runs a module that imports Ansible's support code, in one round trip. Its arguments touch no file. */
export async function runPython(send: Host['run'], call: Call, core: AnsibleCore): Promise<CommandResult> {
  const { entry, packed } = bundleOf(call.program, core);
  const python = pythonFor(call);
  const folders = toDict({ _ansible_remote_tmp: call.settings.variable('ansible_remote_tmp') ?? null });
  const args = dumpJson(toDict({ ANSIBLE_MODULE_ARGS: new Map([...call.args, ...folders]) }));
  const start = script([
    python.choose,
    scratchFolder(),
    sh`${python.command} -c ${LAUNCHER} "$scratch" ${entry} ${packed.length}`,
  ]);
  return python.check(await send(start, { stdin: Buffer.concat([packed, Buffer.from(args)]) }));
}
