import { ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { hostPath } from '../support/host-path.js';
import { readTool } from '../support/system-tools.js';

/** In a local task, a file may also be among the role's or the playbook's `files`, and in the vault. */
export function onController({ host, templar }: ModuleContext, path: string): string | undefined {
  return host.isController ? templar.files.find('files', path) : undefined;
}

/** Undefined if there is no such file. */
export async function readIfThere(context: ModuleContext, path: string): Promise<string | undefined> {
  const local = onController(context, path);
  if (local !== undefined) return context.templar.files.read(local).toString();
  const { exitCode, stdout, stderr } = await readTool(context.host, sh`cat -- ${hostPath(path)}`);
  if (exitCode === 0) return stdout;
  if (stderr.includes('No such file')) return undefined;
  throw new ModuleFailure(`Failed to read ${path} on ${context.hostName}: ${stderr.trim()}`);
}

export async function readHostFile(context: ModuleContext, path: string): Promise<string> {
  const text = await readIfThere(context, path);
  if (text === undefined) throw new ModuleFailure(`Could not find or access '${path}' on ${context.hostName}`);
  return text;
}
