// Starts three bare hosts, makes them a cluster, and lists its nodes.
import { openLab, removeLab } from '../src/lab/index.js';
import { quote } from '../src/transport/command.js';
import { interruption, runAttached } from './child.js';

const dir = '.demo';
const signal = interruption();

function tsprov(...words: string[]): Promise<number> {
  console.log(`\n$ tsprov ${words.join(' ')}`);
  return runAttached([process.execPath, 'dist/cli.js', ...words], signal);
}

async function showNodes(): Promise<number> {
  const lab = await openLab(dir);
  const kubectl = [lab.kubectl, '--kubeconfig', lab.kubeconfig];
  console.log(`\nThe cluster stays up. Remove it with: node dist/cli.js lab down --dir ${dir}`);
  console.log(`\n$ ${kubectl.map(quote).join(' ')} get nodes`);
  return runAttached([...kubectl, 'get', 'nodes'], signal);
}

async function demo(): Promise<number> {
  const upExitCode = await tsprov('lab', 'up', '--nodes', '3', '--dir', dir);
  if (upExitCode !== 0) return upExitCode;
  const exitCode = (await tsprov('apply', '-i', `${dir}/hosts.yaml`)) || (await showNodes());
  if (exitCode !== 0) console.error(`The demo did not finish; removed its ${await removeLab(dir)} hosts.`);
  return exitCode;
}

process.exitCode = await demo();
