import { FindingsError, InputError, messageOf } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import { oneLine } from './style.js';

/** Ansible's `ERROR!` form, with no code. The cluster commands use `formatFindings`. */
function inAnsibleForm({ source, message, evidence, fix }: Finding): string {
  // Scripts look for Ansible's words right after the mark. A file without a line is the message's subject.
  const hasLine = source !== null && /:\d+$/.test(source);
  const details = [...(hasLine ? [`At: ${source}`] : []), ...evidence, ...(fix ? [`Fix: ${fix}`] : [])];
  const lines = [`ERROR! ${source && !hasLine ? `${source}: ` : ''}${message}`, ...details.map((line) => `  ${line}`)];
  return lines.join('\n').split('\n').map(oneLine).join('\n');
}

/** What the user is told of an error that ends a command. */
export function describeError(error: unknown): string {
  if (error instanceof InputError) return inAnsibleForm(error.toFinding());
  if (error instanceof FindingsError) return error.findings.map(inAnsibleForm).join('\n');
  if (process.env.TSPROV_DEBUG && error instanceof Error) return error.stack ?? error.message;
  return `ERROR! ${messageOf(error)}\n  Set TSPROV_DEBUG=1 to see where this happened.`;
}

export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}
