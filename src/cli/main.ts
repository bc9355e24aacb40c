import { InputError } from '../core/errors.js';
import { packageVersion } from '../core/package-files.js';
import { describeError, printError } from '../report/errors.js';
import { dispatch, type Subcommands } from './dispatch.js';

const COMMANDS: Subcommands = {
  init: { summary: 'write an inventory from a list of addresses', load: () => import('./init.js') },
  apply: { summary: 'bring the cluster to what the inventory describes', load: () => import('./apply.js') },
  validate: { summary: 'check the inventory and show the address plan, offline', load: () => import('./validate.js') },
  plan: { summary: 'show what apply would change', load: () => import('./plan.js') },
  doctor: { summary: 'find out what is wrong with the hosts or the cluster', load: () => import('./doctor.js') },
  status: { summary: 'show members, nodes, versions and certificates', load: () => import('./status.js') },
  roll: { summary: 'update, change or reboot the hosts in turn', load: () => import('./roll.js') },
  'remove-node': { summary: 'take hosts out of the cluster', load: () => import('./remove-node.js') },
  certs: { summary: 'list, renew and export certificates, and rotate CAs', load: () => import('./certs.js') },
  etcd: { summary: 'save, restore and defragment etcd', load: () => import('./etcd.js') },
  kubeconfig: { summary: "fetch the admin's kubeconfig", load: () => import('./kubeconfig.js') },
  reset: { summary: 'remove the cluster from its hosts', load: () => import('./reset.js') },
  bundle: { summary: 'save every file and image for an offline install', load: () => import('./bundle.js') },
  migrate: { summary: 'show what becomes of each kubespray variable', load: () => import('./migrate.js') },
  playbook: { summary: 'run playbooks, as ansible-playbook does', load: () => import('./playbook.js') },
  inventory: { summary: 'show an inventory, as ansible-inventory does', load: () => import('./inventory.js') },
  exec: { summary: 'run one module on some hosts, as ansible does', load: () => import('./exec.js') },
  vault: { summary: 'encrypt and decrypt files, as ansible-vault does', load: () => import('./vault.js') },
  galaxy: { summary: 'install roles and collections, as ansible-galaxy does', load: () => import('./galaxy.js') },
  lab: { summary: 'start and remove throwaway hosts', load: () => import('./lab.js') },
  graph: { summary: 'print the plays and what each waits for', load: () => import('./graph.js') },
  schema: { summary: 'print a JSON Schema of the variables', load: () => import('./schema.js') },
  completion: { summary: 'print a completion script for a shell', load: () => import('./completion.js') },
};

function asksForVersion([first, second, ...rest]: string[]): boolean {
  return first === '--version' || first === '-V' || (second === '--version' && rest.length === 0);
}

/** Output that cannot be written must not stop a run halfway. A reader that leaves early, such as `head`, is no fault. */
function outliveFailureOf(stream: NodeJS.WriteStream, name: string): void {
  let hasFailed = false;
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || hasFailed) return;
    hasFailed = true;
    const fix = 'Make room where it goes, or send it elsewhere. The command goes on without it.';
    printError(describeError(new InputError(`${name} cannot be written: ${error.message}`, { fix })));
    process.once('exit', () => (process.exitCode ||= 1));
  });
}

/**
 * Node 20 optimises whatever has run a few hundred times, and in a run on ten hosts that takes a quarter of the CPU
 * time without earning it back. The flag is that release's own. Set at once, it would make V8 discard the compiled
 * form of Node's modules while they load.
 */
function optimiseOnlyHotCode(): void {
  if (!process.version.startsWith('v20.')) return;
  const raiseBudget = async (): Promise<void> =>
    (await import('node:v8')).setFlagsFromString('--interrupt-budget=1000000');
  setTimeout(() => void raiseBudget(), 300).unref();
}

/** Runs one command and gives its exit code. */
export async function runCommandLine(argv: string[]): Promise<number> {
  outliveFailureOf(process.stdout, 'stdout');
  outliveFailureOf(process.stderr, 'stderr');
  optimiseOnlyHotCode();
  try {
    if (!asksForVersion(argv)) return await dispatch('tsprov', COMMANDS, argv);
    process.stdout.write(`${packageVersion()}\n`);
    return 0;
  } catch (error) {
    printError(describeError(error));
    return 1;
  }
}
