import { readFileSync } from 'node:fs';
import { nearestName } from '../core/nearest.js';
import { packageFile } from '../core/package-files.js';
import { describeError, printError } from '../report/errors.js';

interface Subcommand {
  readonly summary: string;
  readonly load: () => Promise<{ main(argv: string[]): Promise<number> }>;
}

const COMMANDS: Readonly<Record<string, Subcommand>> = {
  apply: { summary: 'bring the cluster to what the inventory describes', load: () => import('./apply.js') },
  validate: { summary: 'check the inventory and show the address plan, offline', load: () => import('./validate.js') },
  plan: { summary: 'show what apply would change', load: () => import('./plan.js') },
  doctor: { summary: 'find out what is wrong with the hosts or the cluster', load: () => import('./doctor.js') },
  status: { summary: 'show members, nodes, versions and certificates', load: () => import('./status.js') },
  playbook: { summary: 'run playbooks, as ansible-playbook does', load: () => import('./playbook.js') },
  inventory: { summary: 'show an inventory, as ansible-inventory does', load: () => import('./inventory.js') },
  exec: { summary: 'run one module on some hosts, as ansible does', load: () => import('./exec.js') },
  vault: { summary: 'encrypt and decrypt files, as ansible-vault does', load: () => import('./vault.js') },
  lab: { summary: 'start and remove throwaway hosts', load: () => import('./lab.js') },
};

const BAD_USAGE = 2;

function usage(): string {
  const width = Math.max(...Object.keys(COMMANDS).map((name) => name.length));
  const rows = Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(width)}  ${summary}`);
  const footer = "Run 'tsprov COMMAND --help' for a command's options.";
  return ['Usage: tsprov COMMAND [options]', '', 'Commands:', ...rows, '', footer].join('\n');
}

function version(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}

async function dispatch([name, ...argv]: string[]): Promise<number> {
  if (name === 'help' && argv[0] !== undefined) return dispatch([argv[0], '--help']);
  if (argv.length === 1 && argv[0] === '--version') return dispatch(argv);
  if (name === undefined) {
    printError(usage());
    return BAD_USAGE;
  }
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name]!.load()).main(argv);
  if (['help', '--help', '-h', '--version', '-V'].includes(name)) {
    process.stdout.write(`${/^(--version|-V)$/.test(name) ? version() : usage()}\n`);
    return 0;
  }
  const nearest = nearestName(name, Object.keys(COMMANDS));
  printError(`error: unknown command '${name}'. ${nearest ? `Did you mean '${nearest}'?` : "See 'tsprov --help'."}`);
  return BAD_USAGE;
}

/** A reader that leaves early, such as `head`, must not stop a run halfway. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}

/** Runs one command and gives its exit code. */
export async function runCommandLine(argv: string[]): Promise<number> {
  process.stdout.on('error', ignoreClosedPipe);
  process.stderr.on('error', ignoreClosedPipe);
  try {
    return await dispatch(argv);
  } catch (error) {
    printError(describeError(error));
    return 1;
  }
}
