// What a module needs of a host's system. Elsewhere, as on a Mac, it refuses rather than misread what it finds.
import { ModuleFailure, type Module, type ModuleLoaders } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { CommandOptions, CommandResult, Host, HostReader } from '../../transport/host.js';
import { IS_LINUX, SYSTEM_NAME } from '../../transport/shell/protocol.js';

const NOT_LINUX = 'tsprov-not-linux:';

/** Ends the script where `stat` is BSD's, whose `chmod`, `readlink` and checksum programs differ as well. */
export const REQUIRE_COREUTILS = sh`${IS_LINUX} || stat -c %s / >/dev/null 2>&1 || {
printf 'files on %s need GNU coreutils first in PATH. On a Mac: brew install coreutils, and add its gnubin folder\\n' ${SYSTEM_NAME} >&2
exit 1; }`;

type Send = (command: Command, options?: CommandOptions) => Promise<CommandResult>;

/** The check travels with each command, so it costs no round trip. */
function guarded(send: Send, subject: string): Send {
  const guard = sh`${IS_LINUX} || { printf %s ${NOT_LINUX} ${SYSTEM_NAME}; exit 1; }`;
  return async (command, options) => {
    const result = await send(script([guard, command]), options);
    if (result.exitCode !== 1 || !result.stdout.startsWith(NOT_LINUX)) return result;
    const system = result.stdout.slice(NOT_LINUX.length);
    throw new ModuleFailure(
      `${subject} works only on Linux, and this host runs ${system}. Use command or shell there.`,
    );
  };
}

/** A view of the host on which every command fails the task unless the host runs Linux. */
export function linuxReader(host: HostReader, subject: string): HostReader {
  return {
    name: host.name,
    get isController() {
      return host.isController ?? false;
    },
    read: guarded((command, options) => host.read(command, options), subject),
    dial: (address, port, signal) => host.dial(address, port, signal),
  };
}

function linuxHost(host: Host, subject: string): Host {
  return {
    ...linuxReader(host, subject),
    run: guarded((command, options) => host.run(command, options), subject),
    reconnect: () => host.reconnect(),
  };
}

/** The aliases of a module stay one object. */
const wrapped = new WeakMap<Module, Module>();

function onLinux(module: Module): Module {
  const refusing: Module = wrapped.get(module) ?? {
    ...module,
    async inspect(args, context) {
      const found = await module.inspect(args, { ...context, host: linuxReader(context.host, module.name) });
      const { apply } = found;
      return apply ? { ...found, apply: (host) => apply(linuxHost(host, module.name)) } : found;
    },
  };
  wrapped.set(module, refusing);
  return refusing;
}

/** The same modules, of which all but the `portable` ones refuse other systems. */
export function linuxOnly(loaders: ModuleLoaders, portable: readonly string[]): ModuleLoaders {
  return Object.fromEntries(
    Object.entries(loaders).map(([name, load]) => [
      name,
      portable.includes(name) ? load : async () => onLinux(await load()),
    ]),
  );
}
