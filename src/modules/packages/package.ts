import type { ArgumentSpec, ArgumentSpecs } from '../../engine/argument-spec.js';
import { bindArguments } from '../../engine/arguments.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict } from '../../values/value.js';
import { readTool } from '../support/system-tools.js';
import { apkModule } from './apk.js';
import { aptModule } from './apt/apt.js';
import { dnfModule } from './dnf/dnf.js';
import { pacmanModule } from './pacman.js';
import { zypperModule } from './zypper.js';

const MANAGERS = new Map([
  ['apk', apkModule],
  ['apt', aptModule],
  ['pacman', pacmanModule],
  ['zypper', zypperModule],
  ...['dnf', 'dnf4', 'dnf5', 'yum'].map((name) => [name, dnfModule] as const),
]);

/** Every manager's options, without the defaults and choices that depend on which one it turns out to be. */
const managerArguments: ArgumentSpecs = Object.fromEntries(
  [apkModule, pacmanModule, zypperModule, dnfModule, aptModule]
    .flatMap((manager) => Object.entries(manager.arguments))
    .map(([name, { type, aliases = [] }]) => [name, { type, aliases } satisfies ArgumentSpec]),
);

async function detectManager({ host, hostName, templar }: ModuleContext): Promise<string> {
  const chosen = templar.variable('ansible_package_use');
  if (chosen) return pyStr(chosen);
  // A delegated task sees the facts of the host that it is delegated from.
  const facts = templar.variable('inventory_hostname') === hostName ? templar.variable('ansible_facts') : undefined;
  const known = isDict(facts) ? facts.get('pkg_mgr') : undefined;
  if (typeof known === 'string') return known;
  const detect = sh`if [ -e /etc/debian_version ]; then echo apt; else
for each in dnf zypper pacman apk; do if command -v $each >/dev/null; then echo $each; break; fi; done; fi`;
  return (await readTool(host, detect)).stdout.trim() || 'unknown';
}

export const packageModule = defineModule({
  name: 'ansible.builtin.package',
  summary: "Hands the task to apt, dnf, zypper, pacman or apk, whichever is the host's, with that module's options.",
  arguments: { ...managerArguments, use: { type: 'str', default: 'auto' } },
  mutuallyExclusive: [...(aptModule.mutuallyExclusive ?? []), ...(dnfModule.mutuallyExclusive ?? [])],
  async inspect(args, context) {
    const name = args.use === 'auto' ? await detectManager(context) : args.use;
    const manager = MANAGERS.get(name.replace(/^(ansible\.(builtin|legacy)|community\.general)\./, ''));
    if (!manager)
      throw new ModuleFailure(
        `The package manager '${name}' is not supported: only apt, dnf, zypper, pacman and apk are`,
      );
    return manager.inspect(bindArguments(manager, toDict({ ...args, use: undefined })).args, context);
  },
});
